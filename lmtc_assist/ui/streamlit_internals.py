"""All that the app uses of Streamlit beyond its public API.

Any release may change these, and sign-in depends on them. So pyproject.toml allows only the
releases that the tests have run on: widen it once tests/ui and tests/browser pass on a newer one.
"""

from collections.abc import Mapping
from contextlib import suppress

from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from streamlit.auth_util import get_cookie_with_chunks
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

ERROR_LOGGER = "streamlit.error_util"
"""Where a page's uncaught exception is logged."""
SOCKET = "/_stcore/stream"
PROBES = ("/_stcore/health", "/_stcore/host-config")
"""What the browser asks for, below a page's path, before it opens the socket."""

_LONGEST_MESSAGE = 2**20


def user_cookie(cookies: Mapping[str, str], secret: str) -> bytes | None:
    """The JSON that `st.login` left, if its signature holds. Streamlit reads it only for pages."""
    return get_cookie_with_chunks(
        lambda name: decode_signed_value(secret, name, cookies.get(name, "")), USER_COOKIE_NAME
    )


def as_full_run(sent: bytes, keys: tuple[str, ...]) -> bytes:
    """Turn a browser's message into a run of the whole page, with only these widgets' input."""
    asked, allowed = BackMsg(), BackMsg()
    if len(sent) <= _LONGEST_MESSAGE:
        with suppress(DecodeError):
            asked.ParseFromString(sent)
    old, new = asked.rerun_script, allowed.rerun_script
    new.query_string, new.page_name = old.query_string, old.page_name
    new.page_script_hash = old.page_script_hash
    new.context_info.CopyFrom(old.context_info)
    new.widget_states.SetInParent()
    new.widget_states.widgets.extend(w for w in old.widget_states.widgets if w.id.endswith(keys))
    return allowed.SerializeToString()
