"""Reading one batch of Trino's OpenTelemetry spans: S3 requests, and clues to whose they are."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote, urlsplit

from opentelemetry.proto.trace.v1.trace_pb2 import Span, TracesData

from lakebill.connections.calls import billed_as

# What lies between a table's folder and its files: partitions, Iceberg's hashed prefixes,
# and the format's own subfolder.
_BELOW_TABLE = re.compile(r"(data|metadata|_delta_log)|[^=]+=.*|[01]{4}|[01]{8}")
_FILE_ACCESS = ("FileSystem", "Input", "OutputFile")
_OPENS_TABLE = ("ConnectorMetadata.getTableHandle", "ConnectorMetadata.beginCreateTable")


@dataclass
class Requests:
    """Requests of one kind that one trace made to one table's folder."""

    request_id: str  # the first one's span, so a batch that is sent twice counts once
    trace_id: str
    parent_id: str
    made_at_seconds: float
    operation: str
    folder: str | None
    count: int = 0
    query_id: str | None = None
    table_name: str | None = None


@dataclass
class Batch:
    """Traces and spans are keyed by their ids in hex."""

    requests: list[Requests] = field(default_factory=list)
    query_ids: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    opened_tables: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    parent_of_span: dict[str, str] = field(default_factory=dict)
    table_of_span: dict[str, str] = field(default_factory=dict)


def read_batch(message: bytes) -> Batch:
    batch = Batch()
    grouped: dict[tuple[str, str, str | None], Requests] = {}
    for resource in TracesData.FromString(message).resource_spans:
        for scope in resource.scope_spans:
            for span in scope.spans:
                name = span.name
                if name.startswith("S3."):
                    new = _requests(span)
                    grouped.setdefault((new.trace_id, new.operation, new.folder), new).count += 1
                elif name.startswith(_FILE_ACCESS):
                    batch.parent_of_span[span.span_id.hex()] = span.parent_span_id.hex()
                elif name.startswith("ConnectorMetadata.") and (table := _table_name(span)):
                    batch.table_of_span[span.span_id.hex()] = table
                    if name in _OPENS_TABLE:
                        batch.opened_tables[span.trace_id.hex()].add(table)
                # Splits name their query too, long before a long query's own span ends.
                elif name in ("query", "split") and (query := _text(span, "trino.query_id")):
                    batch.query_ids[span.trace_id.hex()].add(query)
    batch.requests = list(grouped.values())
    return batch


def table_folder(url: str) -> str | None:
    """The folder of the table that a request is about. A batch delete's URL names none."""
    parts = urlsplit(url)
    options = parse_qs(parts.query, keep_blank_values=True)
    if not url or "delete" in options:
        return None
    path = unquote(parts.path)
    if "prefix" in options:
        path = f"{path.rstrip('/')}/{options['prefix'][0]}"
    folders = path.split("/")[:-1]
    while folders and (below := _BELOW_TABLE.fullmatch(folders[-1])):
        folders.pop()
        if below[1]:
            break
    return parts.netloc + "/".join(folders)


def _requests(span: Span) -> Requests:
    return Requests(
        request_id=span.span_id.hex(),
        trace_id=span.trace_id.hex(),
        parent_id=span.parent_span_id.hex(),
        made_at_seconds=span.start_time_unix_nano / 1e9,
        operation=billed_as(span.name.removeprefix("S3.")),
        folder=table_folder(_text(span, "url.full") or _text(span, "http.url")),
    )


def _table_name(span: Span) -> str | None:
    """A connector call names its table outright, or by a handle such as `sales.orders$data@42`."""
    catalog = _text(span, "trino.catalog")
    if table := _text(span, "trino.table"):
        return f"{catalog}.{_text(span, 'trino.schema')}.{table.partition('$')[0]}"
    handle = re.fullmatch(r"([\w-]+\.[\w-]+)(\$.*)?", _text(span, "trino.handle"))
    return f"{catalog}.{handle[1]}" if handle else None


def _text(span: Span, key: str) -> str:
    return next((item.value.string_value for item in span.attributes if item.key == key), "")
