"""Receives a visitor's image in chunks, and makes it the lesson's data once it is decoded."""

from ..board.protocol import UploadChunk
from ..errors import InputError
from ..pixels.converter import JobPending, Upload
from ..pixels.image import shorten_name
from ..text import translate
from .workspace import LessonController, Workspace


class FileError(InputError):
    """An InputError whose sentence starts with the name of the rejected file."""

    def __init__(self, file_name: str, error: InputError) -> None:
        super().__init__(error.code, **error.values)
        self.file_name = file_name

    def sentence(self, language: str) -> str:
        return translate(
            "colour.file_error", language, name=self.file_name, reason=super().sentence(language)
        )


def receive_chunk(controller: LessonController, chunk: UploadChunk) -> None:
    """Append `chunk` to the current upload. One at offset 0 replaces that upload."""
    converter, name = controller.workspace.image_converter, shorten_name(chunk.name)
    upload, converter.upload = converter.upload, None
    try:
        if chunk.offset == 0:
            controller.dismiss_notice()
            if chunk.length is None:
                raise InputError("colour.upload.unreadable")
            upload = Upload(controller.lesson_name, name, chunk.length, chunk.size, chunk.file_size)
            converter.admit_upload(upload)
        if not upload or not len(upload.content) == chunk.offset <= upload.length - len(chunk.content):
            raise InputError("app.lost_upload")
    except InputError as error:
        controller.set_notice(FileError(name, error))
        return
    upload.append_chunk(chunk.content)
    converter.upload = upload
    finish_upload(controller.workspace)


def finish_upload(workspace: Workspace) -> None:
    """Apply a completely received upload, as one Undo entry, unless its decoding is still pending."""
    converter = workspace.image_converter
    if not ((upload := converter.upload) and upload.is_received):
        return
    controller, converter.upload = workspace.get_controller(upload.lesson), None
    try:
        controller.record_state(controller.state.with_image(converter.decode_upload(upload)))
    except JobPending as pending:
        converter.upload, upload.queue_position = upload, pending.queue_position
    except InputError as error:
        controller.set_notice(FileError(upload.name, error))
