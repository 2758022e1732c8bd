"""Drives pyverilog's parser and code generator, without its external preprocessor."""
# mypy: disable-error-code="import-untyped"

from __future__ import annotations

import gc
import sys
from pathlib import Path
from typing import Any

import pyverilog
from protocol import Clock, arguments
from pyverilog.ast_code_generator.codegen import ASTCodeGenerator
from pyverilog.vparser import ast
from pyverilog.vparser.parser import ParseError, VerilogParser


def modules(trees: list[Any]) -> list[Any]:
    definitions = (item for tree in trees for item in tree.description.definitions)
    return [item for item in definitions if isinstance(item, ast.ModuleDef)]


def remove(trees: list[Any], cell: str) -> None:
    for module in modules(trees):
        module.items = tuple(
            item
            for item in module.items
            if not (
                isinstance(item, ast.InstanceList) and item.module.lstrip("\\") == cell
            )
        )


def count(trees: list[Any]) -> dict[str, int]:
    instances = [
        instance
        for module in modules(trees)
        for item in module.items
        if isinstance(item, ast.InstanceList)
        for instance in item.instances
    ]
    return {
        "modules": len(modules(trees)),
        "instances": len(instances),
        "connections": sum(len(instance.portlist) for instance in instances),
    }


def main() -> None:
    args = arguments(pyverilog.__version__).parse_args()
    # Building the grammar's tables is start-up. They land in the scratch folder.
    parser = VerilogParser(outputdir=".", debug=False)

    clock = Clock()
    with clock.phase("parse"):
        try:
            texts = (Path(file).read_text("latin-1") for file in args.inputs)
            trees = [parser.parse(text) for text in texts]
        except ParseError as error:
            sys.exit(f"error: {error}")
    if args.remove:
        with clock.phase("remove"):
            remove(trees, args.remove)
    if args.output:
        generator = ASTCodeGenerator()
        with clock.phase("write"), open(args.output, "w", encoding="latin-1") as out:
            out.writelines(generator.visit(tree) for tree in trees)
    with clock.phase("check"):
        counts = count(trees)
    with clock.phase("teardown"):
        # The parser's stack holds the last tree too.
        parser.parser.restart()
        trees.clear()
        gc.collect()
    clock.answer(counts)


if __name__ == "__main__":
    main()
