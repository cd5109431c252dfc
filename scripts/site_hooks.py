"""MkDocs takes only docs/, but the papers' figures are in plots/."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for path in Path("plots").glob("*.png"):
        files.append(File.generated(config, path.as_posix(), abs_src_path=str(path.absolute())))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    return markdown.replace("](../../plots/", "](../plots/")
