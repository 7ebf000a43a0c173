"""Receiving large uploads, and refusing those that are too large."""

from collections.abc import Callable
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.api.faults import plain_failure

Handler = Callable[[HttpRequest], HttpResponse]


def refuse_oversized(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and int(length) > settings.MAX_UPLOAD_BYTES:
            if request.path.startswith("/api/"):
                limit = settings.MAX_UPLOAD_BYTES >> 20
                return plain_failure(413, "invalid", f"A request may hold {limit} MB at most.")
            return render(request, "400.html", status=413)
        return get_response(request)

    return middleware


class SpooledUploadHandler(FileUploadHandler):
    """Django's handlers keep every file of a large upload open, and a folder has too many."""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        # The request closes it.
        self.spool = SpooledTemporaryFile(2**20, dir=str(settings.SCRATCH_DIR))  # noqa: SIM115

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.spool.write(raw_data)

    def file_complete(self, file_size: int) -> "UploadedFile[bytes]":
        self.spool.seek(0)
        return UploadedFile(self.spool, self.file_name, self.content_type, file_size)
