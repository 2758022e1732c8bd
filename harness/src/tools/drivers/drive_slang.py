"""Drives slang's parser through pyslang, without elaboration."""

from __future__ import annotations

import sys
from collections.abc import Iterator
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


def lines(tree: Any) -> Iterator[str]:
    """The tree as Verilog. An instance is put together from its parts, which shows that they are right."""
    for module in tree.root.members:
        if module.kind != SyntaxKind.ModuleDeclaration:
            yield str(module)
            continue
        yield str(module.header)
        for member in module.members:
            if member.kind != SyntaxKind.HierarchyInstantiation:
                yield str(member)
                continue
            cell = f"{member.type.rawText} {member.parameters or ''}"
            for instance in list(member.instances)[::2]:
                pins = ",".join(map(connection, list(instance.connections)[::2]))
                yield f"{cell} {instance.decl or ''} ({pins});"
        yield "endmodule"


def connection(node: Any) -> str:
    if node.kind == SyntaxKind.NamedPortConnection and node.openParen:
        return f".{node.name.rawText} ({node.expr or ''} )"
    return f"{node} "


def main() -> None:
    args = arguments(pyslang.__version__).parse_args()  # type: ignore[attr-defined]
    bag = options(args.defines, args.includes)
    sources = pyslang.SourceManager()
    # Otherwise its messages name a file by a path through this machine's folders.
    sources.setDisableProximatePaths(True)

    clock = Clock()
    with clock.phase("parse"):
        tree = SyntaxTree.fromFiles(args.inputs, sources, bag)
    with clock.phase("check"):
        refuse_errors(tree)
        counts = count(tree)
        if args.output:
            with open(args.output, "w", encoding="utf-8") as out:
                out.writelines(f"{line}\n" for line in lines(tree))
    with clock.phase("teardown"):
        del tree, sources
    clock.answer(counts)


if __name__ == "__main__":
    main()
