"""Take the short way through a template's commonest parts: text and plain names."""

from typing import Any

from otree.templating import nodes
from otree.templating.context import Context, DataStack

from loanlab.web.corrections.patching import replace

_NOT_VARIABLES = frozenset(dir(DataStack()))  # oTree finds these first

_resolve: Any = Context.resolve


def install() -> None:
    replace(nodes.TextNode, "render", lambda node, context: node.token.text)
    replace(nodes.Node, "wrender", _render_children)
    replace(Context, "resolve", _resolve_plain_name)


def _render_children(node: nodes.Node, context: Context) -> str:
    return "".join([child.render(context) for child in node.children])


def _resolve_plain_name(context: Context, name: str, token: Any) -> Any:
    if "." not in name and name not in _NOT_VARIABLES:
        for variables in reversed(context.data.stack):
            if name in variables:
                return variables[name]
    return _resolve(context, name, token)
