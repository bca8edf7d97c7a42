"""Runs the application on uvicorn, in this process or in several that share its socket."""

import gc
import logging
import multiprocessing
import os
import secrets
import signal
import socket
import threading
from functools import partial
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from courselens.errors import CourselensError
from courselens.finding import Question, Searcher
from courselens.scratch import scratch_folder
from courselens.server.app import create_app
from courselens.server.fitting import Fitting
from courselens.server.metrics import SHARED_FOLDER
from courselens.settings import Settings
from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.models.runtime import limit_threads

REHEARSED_SIZE = (320, 160)
_OPTIONS: dict[str, Any] = {
    "factory": True,
    "log_config": None,
    "access_log": False,  # addresses hold what people searched for, and the codes of sign-ins
    "server_header": False,
    "ws": "none",
    "timeout_graceful_shutdown": 1,  # a stream of video would hold a stop for an hour
    "timeout_worker_healthcheck": 120,  # a busy machine must not pass for a hung process
}


def run(settings: Settings, listener: socket.socket, processes: int) -> None:
    """Return when the server has been stopped by a signal."""
    if processes == 1:
        uvicorn.Server(uvicorn.Config(partial(_warm_app, settings), **_OPTIONS)).run([listener])
        return
    with scratch_folder() as folder:
        os.environ.update({SHARED_FOLDER: str(folder), "OMP_NUM_THREADS": "1"})
        config = uvicorn.Config(partial(_child_app, settings, secrets.token_hex()), workers=processes, **_OPTIONS)
        Multiprocess(config, [listener]).run()


def _warm_app(settings: Settings, key: str | None = None) -> FastAPI:
    limit_threads(1)
    gc.freeze()  # or each full collection walks all the libraries' objects, and stalls the answers under way
    app = create_app(settings, key)
    try:
        _rehearse(app.state.site.searcher)
    except (CourselensError, ModelUnavailable) as error:  # such as a library that the first night has yet to make
        logging.getLogger(__name__).warning("%s", error)
    return app


def _rehearse(searcher: Searcher) -> None:
    """Do once what a first page of hits needs, so that no student waits for code and models to load."""
    searcher.edition().prepare()
    view = searcher.view()
    for hit in view.salient(top=1):
        view.search(Question("lecture"))
        view.suggest("lecture")
        Fitting(view, hit.file, view.page(hit.file, hit.page or 1), REHEARSED_SIZE).thumbnail(hit)


def _child_app(settings: Settings, key: str) -> FastAPI:
    def follow_parent() -> None:
        """A parent that is killed cannot stop its children, and they would keep the port."""
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's, or each child would print a traceback
    threading.Thread(target=follow_parent, daemon=True).start()
    return _warm_app(settings, key)
