"""Lists what the public C++ headers let a program call or set."""

import collections
import pathlib
import re

HEADERS = pathlib.Path(__file__).resolve().parents[3] / "include/siftdb"
TYPE = re.compile(r"(?:template .* )?(class|struct) (?:SIFTDB_EXPORT )?([\w:]+).*")
# The first name before a parenthesis, once template arguments are out of the way.
FUNCTION = re.compile(r"^[^=(]*?([\w:~]+|operator\W+?|operator [\w &]+)\(")


def without_template_arguments(text):
    while (shorter := re.sub(r"(?<!operator)<[^<>]*>", "", text)) != text:
        text = shorter
    return text


def declarations(text):
    """Yields (class or "", declaration) for each that is public, in namespace siftdb."""
    text = re.sub(r"//.*|^#.*", "", text, flags=re.MULTILINE)
    for _ in range(2):  # initializers, which may nest, are no scopes
        text = re.sub(r"(?<=[\w>])\{[^{}]*\}|(?<== )\{\}", "", text)
    scopes = [["", True]]  # each with its name, and whether what comes next in it is public
    for head, end in re.findall(r"([^{};]*)([{};])", text):
        *labels, head = re.split(r"\b(public|protected|private):", " ".join(head.split()))
        head = head.strip()
        if labels:
            scopes[-1][1] = labels[-1] == "public"
        if end == "}":
            scopes.pop()
        elif end == "{" and (found := TYPE.fullmatch(head)):
            scopes.append([found[2], found[1] == "struct"])
        elif end == "{" and head.startswith("namespace"):
            scopes.append(["", "internal" not in head])
        else:
            if all(is_public for _, is_public in scopes):
                yield "::".join(name for name, _ in scopes if name), head
            if end == "{":
                scopes.append(["", False])


def names_in(text):
    """Functions, once for each overload, and the fields of options. Left out are overrides,
    operators, copying, moving and destroying."""
    for owner, declaration in declarations(text):
        plain = without_template_arguments(declaration)
        if re.search(r"^(using|friend|enum|class|struct)\b|(= delete|override)$", plain):
            continue
        if function := FUNCTION.match(plain):
            name, own_name = function[1], owner.rpartition("::")[2]
            copies = name == own_name and re.search(rf"\((const )?{own_name}&", plain)
            if not (copies or "::" in name or name.startswith(("~", "operator"))):
                yield f"{owner}::{name}".removeprefix("::")
        elif owner.endswith("Options") and plain:
            yield f"{owner}::{plain.partition(' =')[0].split()[-1]}"


def public_names():
    """How many overloads each has."""
    paths = [path for path in HEADERS.rglob("*.h") if "c" not in (path.stem, path.parent.name)]
    return collections.Counter(name for path in paths for name in names_in(path.read_text()))
