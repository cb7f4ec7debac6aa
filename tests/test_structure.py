import re
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("core", "gui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


def test_the_architecture_page_names_every_folder_and_no_other():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`((?:core|gui)/[\w/.]+)`", page))
    folders = {path.parent.relative_to(ROOT).as_posix() for path in ROOT.glob("[cg]*/*/__init__.py")}
    assert folders <= named
    assert [name for name in named if not (ROOT / name).exists()] == []
