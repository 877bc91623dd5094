"""The web application: /predict, /health, /docs, and a page to try a text on."""

import asyncio
import ipaddress
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from importlib.resources import files

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from graphtext import progress, trust
from graphtext.classifier import Classifier
from graphtext.errors import GraphtextError
from graphtext.escaping import printable
from graphtext.server.schema import MAX_BODY, MAX_WAITING, Answer, Health, Prediction, Query

_POLICY = "default-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"


def create_app(classifier: Classifier, host: str) -> FastAPI:
    app = FastAPIOffline(
        title="graphtext",
        version=version("graphtext"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    # The kernels and tokenisers are not safe across threads, so requests take turns on one.
    worker, places = ThreadPoolExecutor(1), asyncio.Semaphore(MAX_WAITING)
    worker.submit(_answer, classifier, Query(texts=["A first text loads the model."])).result()

    @app.post("/predict")
    async def predict(query: Query) -> Answer:
        """Label each text."""
        if places.locked():
            raise HTTPException(503, "Too many requests are waiting.", {"Retry-After": "1"})
        async with places:
            return await asyncio.wrap_future(worker.submit(_answer, classifier, query))

    @app.get("/health")
    async def health() -> Health:
        return Health(classes=classifier.pipeline_.classes)

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(files(__package__).joinpath("page.html").read_bytes())

    @app.exception_handler(GraphtextError)
    async def mistake(_: Request, error: GraphtextError) -> JSONResponse:
        return JSONResponse({"detail": [{"loc": ["body"], "msg": str(error)}]}, 422)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        """FastAPI's own answer repeats the input, however large or unencodable."""
        problems = [
            {"loc": [printable(str(key))[:80] for key in each["loc"]], "msg": each["msg"]}
            for each in error.errors()[:10]
        ]
        return JSONResponse({"detail": problems}, 422)

    @app.middleware("http")
    async def nothing_from_other_hosts(
        request: Request, respond: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = await respond(request)
        response.headers["Content-Security-Policy"] = _POLICY
        return response

    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY)
    if is_loopback(host):  # Or any web page could reach it, by pointing its own name at loopback.
        names = ["localhost", "127.0.0.1", "[::1]", host]
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=names)
    return app


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _answer(classifier: Classifier, query: Query) -> Answer:
    classes, predictions = classifier.pipeline_.classes, []
    threshold = trust.threshold_for(classifier.pipeline_, query.accuracy) if query.accuracy else 0
    with progress.silenced():
        reading = classifier.read(query.texts)
        explanations = classifier.explain(query.texts) if query.explain else []
    reasons = trust.reasons_to_review(reading, threshold)
    for number, (text, chances) in enumerate(zip(query.texts, reading.probabilities, strict=True)):
        prediction = Prediction()
        if text.strip():
            prediction = Prediction(
                label=classes[chances.argmax()],
                confidence=chances.max().item(),
                probabilities=dict(zip(map(str, classes), chances.tolist(), strict=True)),
                needs_review=reasons[number],
                words=explanations[number].words if explanations else [],
                examples=explanations[number].examples if explanations else [],
            )
        predictions.append(prediction)
    return Answer(predictions=predictions)
