"""A collection's data as a file, for the page and the command line alike."""

from core.datasets.writing import MEDIA_TYPES, write_records
from core.errors import UserError
from store import exports, runs
from store.exports import Kind
from store.workspace import Workspace


def export_data(workspace: Workspace, collection_id: int, kind: Kind, suffix: str, run_id: int | None) -> bytes:
    if suffix not in MEDIA_TYPES:
        raise UserError(f"The file's name must end in .{', .'.join(MEDIA_TYPES)}.")
    own = {run.id: run.label for run in runs.every(workspace) if run.collection_id == collection_id}
    if kind == "captions" and run_id is None and len(own) == 1:
        [run_id] = own
    if run_id not in own and (kind == "captions" or run_id is not None):
        raise UserError(f"Choose one of the collection's runs with --run; it has {', '.join(own.values()) or 'none'}.")
    return write_records(*exports.records(workspace, kind, collection_id, run_id), suffix, kind == "references")
