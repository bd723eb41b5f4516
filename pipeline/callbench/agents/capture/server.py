"""The cases over HTTP, for an agent in any language. No reply depends on the answer or bucket."""

import asyncio
import errno
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated

import uvicorn
from fastapi import Body, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from callbench.agents.capture.exam import AgainstTheRules, Exam, ExamCall
from callbench.console import say
from callbench.errors import InputError

HOST = "127.0.0.1"
MAX_BODY_BYTES = 10_000
# After the last call, an agent that asks for the next is told that none is left.
LINGER_S = 2


def make_app(exam: Exam, finish: Callable[[], None]) -> FastAPI:
    """Its handlers are coroutines that never wait, so requests take their turns one by one."""
    app = FastAPI(openapi_url=None)
    app.middleware("http")(_guard)
    waiting, calls = iter(exam), dict[str, ExamCall]()

    def call(token: str) -> ExamCall:
        if token not in calls:
            raise HTTPException(404, "There is no such call. Take one with POST /calls.")
        return calls[token]

    def end(token: str, value: str | None) -> dict[str, bool]:
        call(token).end(value)
        if last := len(calls) == len(exam) == len(exam.decisions):
            finish()
        return {"finished": last}

    @app.post("/calls", response_model=None)
    async def take() -> Response | dict[str, object]:
        if (taken := next(waiting, None)) is None:
            return Response(status_code=204)
        calls[token := secrets.token_hex(16)] = taken
        return {"call": token, "formats": taken.formats}

    @app.get("/calls/{token}/audio")
    async def audio(token: str) -> Response:
        return Response(call(token).audio, media_type="audio/wav")

    @app.post("/calls/{token}/repeat")
    async def repeat(token: str) -> Response:
        return Response(call(token).repeat(), media_type="audio/wav")

    @app.post("/calls/{token}/commit")
    async def commit(token: str, id: Annotated[str, Body(embed=True)]) -> dict[str, bool]:
        return end(token, id)

    @app.post("/calls/{token}/escalate")
    async def escalate(token: str) -> dict[str, bool]:
        return end(token, None)

    for kind in (InputError, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


def serve(exam: Exam, port: int) -> None:
    """Returns once every call has ended."""

    def stop() -> None:
        server.should_exit = True

    def finish() -> None:
        asyncio.get_running_loop().call_later(LINGER_S, stop)

    config = uvicorn.Config(
        make_app(exam, finish), lifespan="off", log_level="error", timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(config)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise InputError(f"Port {port} is in use. Choose another with --port.") from error
    with listener:
        address = f"http://{HOST}:{listener.getsockname()[1]}"
        say(f"{len(exam)} calls are waiting. Have your agent take each with POST {address}/calls")
        with suppress(KeyboardInterrupt):
            server.run([listener])
    if (ended := len(exam.decisions)) < len(exam):
        raise InputError(
            f"Only {ended} of {len(exam)} calls had ended, so there is no result. Have the agent "
            "commit or escalate every call."
        )


async def _guard(request: Request, onward: Callable[[Request], Awaitable[Response]]) -> Response:
    """A web page can reach loopback too, and clips may be real. Browsers name the page's origin."""
    headers = request.headers
    if "origin" in headers or request.url.hostname not in (HOST, "localhost"):
        return JSONResponse({"detail": f"Call {HOST} from a program, not a browser."}, 403)
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        detail = f"Send at most {MAX_BODY_BYTES:,} bytes, with a Content-Length."
        return JSONResponse({"detail": detail}, 413)
    return await onward(request)


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return JSONResponse({"detail": 'Send application/json, as in {"id": "..."}.'}, 422)
    if isinstance(error, AgainstTheRules):
        return JSONResponse({"detail": str(error)}, 409)
    say(f"Error: {error}")  # it names a file, whose name may be the ID
    return JSONResponse({"detail": "The audio cannot be read."}, 500)
