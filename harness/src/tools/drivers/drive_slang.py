"""Drives slang's parser through pyslang, without elaboration."""

from __future__ import annotations

import sys
from typing import Any

import pyslang
from protocol import Clock, arguments
from pyslang import parsing
from pyslang.syntax import SyntaxKind, SyntaxTree

INSTANTIATIONS = (SyntaxKind.HierarchyInstantiation, SyntaxKind.PrimitiveInstantiation)


def options(defines: list[str], includes: list[str]) -> Any:
    preprocessor = parsing.PreprocessorOptions()
    preprocessor.predefines = defines
    preprocessor.additionalIncludePaths = includes
    lexer, parser = parsing.LexerOptions(), parsing.ParserOptions()
    # In SystemVerilog, its default, net names such as `do` and `bit` are keywords.
    version = pyslang.LanguageVersion.v1364_2005
    preprocessor.languageVersion = lexer.languageVersion = version
    parser.languageVersion = version
    return pyslang.Bag([preprocessor, lexer, parser])


def refuse_errors(tree: Any) -> None:
    errors = [diagnostic for diagnostic in tree.diagnostics if diagnostic.isError()]
    if errors:
        sys.exit(pyslang.DiagnosticEngine.reportAll(tree.sourceManager, errors[:1]))


def count(tree: Any) -> dict[str, int]:
    root = tree.root
    modules = [m for m in root.members if m.kind == SyntaxKind.ModuleDeclaration]
    # The commas are entries of the list too.
    instances = sum(
        (len(member.instances) + 1) // 2
        for module in modules
        for member in module.members
        if member.kind in INSTANTIATIONS
    )
    return {"modules": len(modules), "instances": instances}


def main() -> None:
    args = arguments(pyslang.__version__).parse_args()  # type: ignore[attr-defined]
    bag = options(args.defines, args.includes)
    sources = pyslang.SourceManager()

    clock = Clock()
    with clock.phase("parse"):
        tree = SyntaxTree.fromFiles(args.inputs, sources, bag)
    with clock.phase("check"):
        refuse_errors(tree)
        counts = count(tree)
    with clock.phase("teardown"):
        del tree, sources
    clock.answer(counts)


if __name__ == "__main__":
    main()
