from collections import Counter

from core.board.modules import split_at_imports
from tests.support.browser import ROOT


def test_split_at_imports_finds_only_static_relative_imports():
    source = (
        'import {\n  a,\n} from "./a.js";\nimport "./side-effect.js";\n'
        '/** @import { T } from "./types.js" */\nconst lazy = import("./lazy.js");\n'
    )
    parts = split_at_imports(source)
    assert parts[1::2] == ["a.js", "side-effect.js"]
    assert "".join(parts) == source.replace("./a.js", "a.js").replace("./side", "side")


def test_static_file_names_are_unique_in_each_host():
    """Every host serves its own files and the shared ones as one directory."""
    shared = [
        path.name for pattern in ("board/static", "frontend/*") for path in ROOT.glob(f"core/{pattern}/*.*s")
    ]
    for host in ("ui", "core/site", "core/notebook"):
        names = shared + [path.name for path in ROOT.glob(f"{host}/static/*")]
        assert "board.js" in names
        assert [name for name, count in Counter(names).items() if count > 1] == []
