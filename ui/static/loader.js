/**
 * The one script that Streamlit is given. It loads the files that `data` names, and keeps one instance of the
 * first one's class for as long as the element lives: Streamlit calls this function at every change of data or theme.
 */

/** @type {WeakMap<HTMLElement, Promise<any>>} */
const instances = new WeakMap();

/** @param {Mount<Uint8Array>} mount */
export default function (mount) {
  const { parentElement } = mount;
  const data = JSON.parse(new TextDecoder().decode(mount.data));
  const createInstance = async () => {
    const { loadAsset } = await import(new URL(`${data.assets}/assets.js`, document.baseURI).href);
    const [module] = await Promise.all(data.files.map(loadAsset));
    return new module.default(parentElement);
  };
  const instance = instances.get(parentElement) ?? createInstance();
  instances.set(parentElement, instance);
  instance.then((component) => component.update({ ...mount, data }));
  return () => {
    // Streamlit also calls this when newer data supersedes a call, though the element stays.
    if (parentElement.isConnected || !instances.has(parentElement)) return;
    instances.delete(parentElement);
    instance.then((component) => component.destroy());
  };
}
