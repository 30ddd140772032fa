"""Keeps CPython busy in its parser, regex engine, JSON codec and sort."""

import ast
import json
import re
import sys
import time


def one_round(source: str) -> int:
    """Return a number that depends on all of the work."""
    tree = ast.dump(ast.parse(source))
    words = sorted(re.findall(r"\w+", tree), key=str.lower)
    return len(json.loads(json.dumps([{"word": word} for word in words])))


def main() -> None:
    """Work for as many CPU seconds as the first argument says."""
    with open(ast.__file__, encoding="utf-8") as file:
        source = file.read()
    result = one_round(source)
    while time.process_time() < float(sys.argv[1]):
        result = one_round(source)
    print(result)


main()
