"""What stands between the network and the page."""

import ipaddress
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

# Shiny's own scripts need the two unsafe sources. Nothing may come from, or go to, another server.
_POLICY = (
    b"default-src 'self'; img-src 'self' data:; font-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    b"script-src 'self' 'unsafe-inline' 'unsafe-eval'"
)


class Guard:
    """Keeps out other web sites, which a browser would let connect to loopback, and uploads that are too large."""

    def __init__(self, app: Any, is_local: bool, most_bytes: int) -> None:
        self._app, self._is_local, self._most_bytes = app, is_local, most_bytes

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        if not self._is_ours(headers.get("host", ""), headers.get("origin")):
            return await _refuse(scope, send)

        async def nothing() -> dict[str, Any]:
            return {"type": "http.request", "body": b""}

        async def with_policy(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"content-security-policy", _POLICY)]
            await send(message)

        # The page finds such a file empty, and says why.
        size = headers.get("content-length", "")
        is_too_large = scope.get("method") == "POST" and not (size.isdigit() and int(size) <= self._most_bytes)
        await self._app(scope, nothing if is_too_large else receive, with_policy)

    def _is_ours(self, host: str, origin: str | None) -> bool:
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            if origin is None or urlsplit(origin).netloc == host:
                return not self._is_local or name == "localhost" or ipaddress.ip_address(name).is_loopback
        return False


async def _refuse(scope: Any, send: Any) -> None:
    if scope["type"] == "websocket":
        return await send({"type": "websocket.close"})
    await send({"type": "http.response.start", "status": 403, "headers": [(b"content-type", b"text/plain")]})
    await send({"type": "http.response.body", "body": b"Open pymldr at the address that it printed."})
