"""An S3 Inventory report, in place of listing a bucket."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import duckdb
import pyarrow
from pydantic import BaseModel, Field, ValidationError, field_validator

from lakebill.connections.calls import first_line
from lakebill.connections.store import Stores, resolve
from lakebill.errors import LakebillError
from lakebill.files import describe_invalid, sql_beside
from lakebill.storage.survey import Survey

REQUIRED = ("bucket", "key", "size", "lastmodifieddate")
OPTIONAL = ("storageclass", "islatest", "isdeletemarker")


class _File(BaseModel):
    key: str


class _Manifest(BaseModel):
    destination_bucket: str = Field(alias="destinationBucket", default="")
    file_format: Literal["csv", "orc", "parquet"] = Field(alias="fileFormat")
    file_schema: str = Field(alias="fileSchema", default="")
    files: list[_File]

    @field_validator("file_format", mode="before")
    @classmethod
    def _fold_case(cls, name: object) -> str:
        return str(name).lower()


def add_inventory(survey: Survey, location: str) -> bool:
    """Add the report's objects under the prefix. Returns whether it lists noncurrent versions."""
    stores, uri = survey.warehouse.stores, resolve(location)
    has_versions = False
    try:
        manifest = _Manifest.model_validate_json(stores.read(uri).decode("utf-8-sig"))
    except FileNotFoundError as error:
        raise LakebillError(f"There is no {uri}. Pass a report's manifest.json.") from error
    except (ValidationError, UnicodeDecodeError) as error:
        problem = describe_invalid(error) if isinstance(error, ValidationError) else "not text"
        raise LakebillError(
            f"{location} is not an S3 Inventory manifest ({problem}). "
            "Pass the report's manifest.json, which names its columns and files."
        ) from error
    for key, path in _fetch(stores, uri, manifest):
        try:
            has_versions = _add_rows(survey, _rows(survey.db, path, manifest), manifest)
        except (duckdb.Error, pyarrow.ArrowException, OSError) as error:
            raise LakebillError(
                f"Cannot read the inventory file {key}: {first_line(error)}. "
                "Use this bucket's report as S3 delivered it: a CSV has commas, and no header."
            ) from error
    if not survey.any("FROM objects"):
        raise LakebillError(
            f"The inventory {location} has no object under {survey.warehouse.prefix}. "
            "Check --prefix, and the report's own prefix filter."
        )
    return has_versions


def _fetch(stores: Stores, manifest_uri: str, manifest: _Manifest) -> Iterator[tuple[str, Path]]:
    """Each data file on disk in turn."""
    for file in manifest.files:
        name = file.key.rpartition("/")[2]
        if manifest_uri.startswith("/"):
            yield file.key, _find_download(Path(manifest_uri).parent, name)
            continue
        bucket = manifest.destination_bucket.rpartition(":")[2] or manifest_uri.split("/")[2]
        with TemporaryDirectory(prefix="lakebill-") as folder:
            path = Path(folder, "part" + "".join(Path(name).suffixes))
            path.write_bytes(stores.read(f"s3://{bucket}/{file.key}"))
            yield file.key, path


def _find_download(folder: Path, name: str) -> Path:
    places = (folder.parent / "data", folder / "data", folder)
    for place in places:
        if (place / name).is_file():
            return place / name
    raise LakebillError(f"The inventory file {name} is missing. Download it to {places[0]}.")


def _rows(
    db: duckdb.DuckDBPyConnection, path: Path, manifest: _Manifest
) -> duckdb.DuckDBPyRelation:
    if manifest.file_format == "parquet":
        return db.read_parquet(str(path))
    if manifest.file_format == "orc":
        from pyarrow import orc

        return db.from_arrow(orc.read_table(path))
    columns = {name.strip(): "VARCHAR" for name in manifest.file_schema.split(",")}
    _require(list(columns))
    return db.read_csv(
        str(path), columns=columns, header=False, auto_detect=False, sep=",", quotechar='"'
    )


def _add_rows(survey: Survey, rows: duckdb.DuckDBPyRelation, manifest: _Manifest) -> bool:
    columns = _require(rows.columns)
    rows.select(
        *(
            duckdb.ColumnExpression(columns[name]).alias(name)
            if name in columns
            else duckdb.ConstantExpression(None).alias(name)
            for name in REQUIRED + OPTIONAL
        )
    ).create_view("inventory")
    survey.set("keys_are_encoded", manifest.file_format == "csv")
    survey.db.execute(sql_beside(__file__, "inventory"))
    return "islatest" in columns


def _require(names: list[str]) -> dict[str, str]:
    """Columns by folded name: CSV reports say LastModifiedDate, others last_modified_date."""
    columns = {name.lower().replace("_", ""): name for name in names}
    if missing := [name for name in REQUIRED if name not in columns]:
        raise LakebillError(
            f"The inventory has no column {missing[0]}, only {', '.join(names) or 'none'}. "
            "It needs Bucket and Key, and the optional fields Size and Last modified."
        )
    return columns
