"""A static file server on loopback, with no compression, and by default no special headers."""

import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class FileHandler(SimpleHTTPRequestHandler):
    def guess_type(self, path):
        return self.server.javascript_type if path.endswith(".js") else super().guess_type(path)

    def end_headers(self):
        for name, value in self.server.extra_headers.items():
            self.send_header(name, value)
        super().end_headers()

    def copyfile(self, source, output):
        content = source.read()
        if self.path.endswith("/wasm.bin"):
            self.server.python_unblocked.wait()
        self.server.responses.append((self.path, len(content)))
        with suppress(ConnectionError):  # the page may have closed
            output.write(content)

    def log_message(self, *_):
        pass


class FileServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, directory):
        super().__init__(("127.0.0.1", 0), partial(FileHandler, directory=directory))
        self.url = f"http://localhost:{self.server_port}"
        self.javascript_type = "text/javascript"
        self.extra_headers = {}
        self.responses = []  # the path and the byte count of each
        self.python_unblocked = threading.Event()  # clear it to stall the download of Pyodide
        self.python_unblocked.set()


@contextmanager
def serve_directory(directory):
    with FileServer(directory) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.python_unblocked.set()
            server.shutdown()
