"""The facts that a set of headers states: every constant, type, layout and signature.

clang's syntax tree says what is declared. A program made from that list then asks the compiler
for each value, size, offset and type, so that no spelling matters.
"""

import json
import re
import subprocess
from functools import cache

COMPILER = "clang++-19"

# What these declare belongs to neither set.
STANDARD_HEADERS = ("ctype.h", "limits.h", "stddef.h", "stdint.h", "stdlib.h")

PROBE = """
#include <stdio.h>
#include <typeinfo>
template <int> struct Parameter {};
#define TYPE(...) typeid(void (*)(__typeof__(__VA_ARGS__)*)).name()
#ifdef __CUDA_RUNTIME_H__
// Gives back its arguments, as the library's does.
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind f) {
  return {x, y, z, w, f};
}
long long digits(cudaChannelFormatDesc d) {
  return (((d.x * 100LL + d.y) * 100 + d.z) * 100 + d.w) * 100 + d.f;
}
#endif
struct { const char *name, *type; long long first, second; } facts[] = {
ROWS
};
int main() {
  for (auto& fact : facts)
    printf("%s\\t%s\\t%lld %lld\\n", fact.name, fact.type, fact.first, fact.second);
}
"""


def run(source, *flags):
    command = [COMPILER, "-x", "c++", "-w", *map(str, flags), "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr[:4000]
    return result.stdout


def including(headers):
    return "".join(f"#include <{header}>\n" for header in headers)


def inner(node, *kinds):
    return [child for child in node.get("inner", []) if child.get("kind") in kinds]


def top_level(source, *flags):
    tree = json.loads(run(source, *flags, "-fsyntax-only", "-Xclang", "-ast-dump=json"))
    pending = tree["inner"][::-1]
    while pending:
        node = pending.pop()
        if node["kind"] == "LinkageSpecDecl":
            pending += node.get("inner", [])[::-1]
        elif not node.get("isImplicit"):
            yield node


def macros(source, *flags):
    """The names of those without parameters."""
    return set(re.findall(r"^#define (\w+) ", run(source, *flags, "-E", "-dM"), re.MULTILINE))


@cache
def standard_names():
    source = including(STANDARD_HEADERS)
    return macros(source) | {node.get("name") for node in top_level(source)} - {None}


def is_public(name):
    return not name.startswith(("_", "HEDDLE_")) and name not in standard_names()


def row(name, type_=None, first=0, second=0):
    """One fact: a type and two numbers, as C++ for the probe to work out."""
    type_ = f"TYPE({type_})" if type_ else '""'
    return f'{{"{name}", {type_}, (long long)({first}), (long long)({second})}},'


def member_rows(record, name, path=""):
    """A structure's members, with those of the structures that are defined inside it."""
    nested = None
    for node in inner(record, "CXXRecordDecl", "FieldDecl"):
        if node["kind"] == "CXXRecordDecl":
            nested = node if node.get("completeDefinition") else nested
            continue
        if "name" in node:
            member = path + node["name"]
            value = f"(({name}*)0)->{member}"
            type_ = None if "(unnamed" in node["type"]["qualType"] else value
            offset = f"__builtin_offsetof({name}, {member})"
            yield row(f"member {name}.{member}", type_, offset, f"sizeof({value})")
        if nested:
            yield from member_rows(nested, name, f"{member}." if "name" in node else path)
        nested = None


def default_value(node):
    """A default argument: the constant at the bottom of its casts."""
    if "referencedDecl" in node:
        return node["referencedDecl"]["name"]
    return node.get("value") or (default_value(node["inner"][0]) if "inner" in node else "0")


def function_rows(function, template_parameters=()):
    name = function["name"]
    type_ = function["type"]["qualType"]
    parameters = inner(function, "ParmVarDecl")
    if type_.startswith("cudaChannelFormatDesc ()") and not template_parameters:
        for argument in inner(function, "TemplateArgument"):
            kind = f"(cudaChannelFormatKind){argument.get('value')}"
            name += f"<{argument['type']['qualType'] if 'type' in argument else kind}>"
        yield row(f"format {name}", first=f"digits({name}())")
        return
    for index, parameter in enumerate(template_parameters):
        type_ = re.sub(rf"\b{parameter.get('name', '#')}\b", f"Parameter<{index}>", type_)
    type_ = type_.replace("...", "")
    # Overloads share a name, so a signature is part of its fact's name.
    is_c = int(function.get("mangledName") == name)
    yield row(f"function {name}", type_, is_c, len(template_parameters))
    for index, parameter in enumerate(parameters):
        if "init" in parameter:
            yield row(f"default {name}#{index}", type_, default_value(parameter["inner"][0]))


def declaration_rows(node):
    kind, name = node["kind"], node.get("name", "")
    if not is_public(name):
        return
    if kind == "EnumDecl":
        for constant in filter(is_public, (c["name"] for c in inner(node, "EnumConstantDecl"))):
            yield row(f"constant {constant}", constant, constant)
    elif kind == "TypedefDecl":
        yield row(f"typedef {name}", name, f"sizeof({name})", f"alignof({name})")
    elif kind == "CXXRecordDecl" and node.get("completeDefinition") and name:
        yield row(f"record {name}", name, f"sizeof({name})", f"alignof({name})")
        yield from member_rows(node, name)
    elif kind == "FunctionDecl":
        yield from function_rows(node)
    elif kind == "FunctionTemplateDecl":
        parameters = inner(node, "TemplateTypeParmDecl", "NonTypeTemplateParmDecl")
        yield from function_rows(inner(node, "FunctionDecl")[0], parameters)


def macro_rows(source, flags):
    names = sorted(filter(is_public, macros(source, *flags)))
    listing = run(source + "".join(f'@"{name}" {name}\n' for name in names), *flags, "-E", "-P")
    for name, body in re.findall(r'^@"(\w+)" *(.*)$', listing, re.MULTILINE):
        if re.fullmatch(r"([A-Za-z_]\w*|__attribute__.*)?", body.strip()):
            yield row(f"macro {name} = {body.strip()}")
        else:
            yield row(f"macro {name}", name, name)


def facts(folder, headers, flags, program):
    """What `headers` in `folder` state, as {fact's name: its value}. Writes the file `program`."""
    source = including(headers)
    flags = ["-isystem", folder, *flags]
    rows = [row for node in top_level(source, *flags) for row in declaration_rows(node)]
    rows += macro_rows(source, flags)
    run(source + PROBE.replace("ROWS", "\n".join(rows)), *flags, "-o", program)
    lines = subprocess.check_output([program], text=True).splitlines()
    found = {}
    for name, type_, numbers in (line.split("\t") for line in lines):
        is_overloaded = name.startswith(("function ", "default "))
        found[f"{name} {type_}" if is_overloaded else name] = f"{type_} {numbers}"
    return found


def c_type_names(folder, headers):
    """C needs a typedef where C++ takes the tag, so the two have different ones."""
    nodes = top_level(including(headers), "-isystem", folder, "-x", "c")
    return set(filter(is_public, (n["name"] for n in nodes if n["kind"] == "TypedefDecl")))
