"""The manual as a site. `make docs` builds it with the repository as Sphinx's source folder."""

import shutil

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

project = "cotag"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "src/**/CREDITS.md"]
exclude_patterns = [".*", "site"]

myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["math"]
myst_heading_anchors = 4

default_role = "py:obj"
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "signature"
python_use_unqualified_type_names = True
python_maximum_signature_line_length = 90
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "cotag"
html_favicon = "../src/cotag/web/static/logo.svg"
html_static_path = html_css_files = ["site.css"]
html_math_renderer = "mathml"
html_copy_source = html_show_copyright = html_show_sphinx = False

# Each part's folder, then its pages. A repository host would show a `toctree` in a page as code.
SIDEBAR = {
    "Guide": "docs/guide/ start search correct export upkeep score-tables",
    "Reference": "docs/reference/ commands indexing media metadata words searching labels exports"
    " web models tables refining evaluation training studies python api",
    "Methods": "docs/ methods/tagger methods/shots methods/* papers",
    "Benchmarks": "docs/benchmarks/ README *",
    "The project": "/ CHANGELOG docs/architecture src/**/CREDITS",
}


def add_sidebar(app: Sphinx, page: str, source: list[str]) -> None:
    """List the pages, in order, on the first one."""
    if page == root_doc:
        for caption, listed in SIDEBAR.items():
            folder, *names = listed.split()
            pages = [folder + name for name in names]
            lines = ["```{toctree}", f":caption: {caption}", ":glob:", ":hidden:", *pages, "```"]
            source[0] += "\n" + "\n".join(lines)


def write_equation(page: HTML5Translator, node: nodes.Element) -> None:
    """Write MathML, which a browser draws with no script and no download."""
    if isinstance(node, nodes.math_block):
        equation = convert(node.astext(), display="block")
        page.body.append(f'<div class="math-wrapper">{equation}</div>')
    else:
        page.body.append(convert(node.astext()))
    raise nodes.SkipNode


def add_index(app: Sphinx, error: Exception | None) -> None:
    """Give the first page the name that web servers look for."""
    if error is None:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (write_equation, None), (write_equation, None))
    app.connect("source-read", add_sidebar)
    app.connect("build-finished", add_index)
