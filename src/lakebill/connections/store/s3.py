"""A warehouse on S3.

obstore does the bulk work, several times faster than boto3. It cannot name every key that S3
allows, so boto3 takes those, along with versions, uploads, large copies and all deletion.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import boto3
import obstore.exceptions
import obstore.store
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from obstore.auth.boto3 import Boto3CredentialProvider

from lakebill.connections.calls import THREADS, billed_as, first_line
from lakebill.connections.store.base import Store, StoredObject, StoreError
from lakebill.units import MIB

if TYPE_CHECKING:
    from botocore.model import OperationModel
    from mypy_boto3_s3.type_defs import ObjectIdentifierTypeDef, ObjectVersionTypeDef

PAGE_OBJECTS = 1_000
SINGLE_COPY_BYTES = 256 * MIB
_BEYOND_OBSTORE = re.compile(r"(^|/)\.{0,2}(/|$)|[\x00-\x1f\x7f]")


class S3Store(Store):
    def __init__(self, properties: Mapping[str, str]) -> None:
        """`properties` are PyIceberg's. What they leave out comes from AWS's usual sources."""

        def setting(name: str) -> str | None:
            return properties.get(f"s3.{name}") or properties.get(f"client.{name}")

        self.requests: Counter[str] = Counter()
        self._lock = threading.RLock()
        self._buckets: dict[str, obstore.store.S3Store] = {}
        self._virtual_hosts = str(setting("force-virtual-addressing")).lower() == "true"
        with _explained("S3"):
            self._session = boto3.Session(
                aws_access_key_id=setting("access-key-id"),
                aws_secret_access_key=setting("secret-access-key"),
                aws_session_token=setting("session-token"),
                region_name=setting("region"),
                profile_name=setting("profile-name"),
            )
            self.client = self._session.client(
                "s3",
                endpoint_url=setting("endpoint"),
                config=Config(
                    s3={"addressing_style": "virtual" if self._virtual_hosts else "auto"},
                    retries={"mode": "standard"},
                    max_pool_connections=THREADS,
                ),
            )
        self.client.meta.events.register("before-call.s3", self._count_call)

    def bucket(self, name: str) -> obstore.store.S3Store:
        with self._lock:
            if name not in self._buckets:
                if self._session.get_credentials() is None:
                    raise StoreError(
                        "No S3 credentials were found. Set s3.access-key-id and "
                        "s3.secret-access-key on the catalog, or AWS's own variables."
                    )
                endpoint = self.client.meta.endpoint_url
                self._buckets[name] = obstore.store.S3Store(
                    name,
                    endpoint=endpoint.replace("//", f"//{name}.", self._virtual_hosts),
                    virtual_hosted_style_request=self._virtual_hosts,
                    region=self._session.region_name or "us-east-1",
                    credential_provider=Boto3CredentialProvider(
                        self._session, ttl=timedelta(minutes=10)
                    ),
                    client_options={"allow_http": True, "timeout": timedelta(minutes=10)},
                    retry_config={"max_retries": 4},
                )
            return self._buckets[name]

    def read(self, uri: str) -> bytes:
        bucket, key = _split(uri)
        with _explained(uri):
            if _BEYOND_OBSTORE.search(key):
                return self.client.get_object(Bucket=bucket, Key=key)["Body"].read()
            self._count("GET")
            return bytes(self.bucket(bucket).get(key).bytes())

    def write(self, uri: str, content: bytes) -> None:
        bucket, key = _split(uri)
        with _explained(uri):
            self.client.put_object(Bucket=bucket, Key=key, Body=content)

    def stat(self, uri: str) -> StoredObject | None:
        bucket, key = _split(uri)
        try:
            with _explained(uri):
                if _BEYOND_OBSTORE.search(key):
                    head = self.client.head_object(Bucket=bucket, Key=key)
                    return StoredObject(uri, head["ContentLength"], _utc(head["LastModified"]))
                self._count("GET")
                found = self.bucket(bucket).head(key)
                return StoredObject(uri, found["size"], _utc(found["last_modified"]))
        except FileNotFoundError:
            return None

    def copy(self, source: StoredObject, target: str) -> None:
        (bucket, key), (_, target_key) = _split(source.uri), _split(target)
        odd = _BEYOND_OBSTORE.search(key) or _BEYOND_OBSTORE.search(target_key)
        with _explained(source.uri):
            # An empty object may be a folder marker, which obstore lists without its slash.
            if odd or not 0 < source.size_bytes <= SINGLE_COPY_BYTES:
                self.client.copy({"Bucket": bucket, "Key": key}, bucket, target_key)
            else:
                self._count("PUT")
                self.bucket(bucket).copy(key, target_key)

    def delete(self, uris: Sequence[str]) -> None:
        if uris:
            self._delete(_split(uris[0])[0], [{"Key": _split(uri)[1]} for uri in uris])

    def objects(self, folder: str) -> Iterator[StoredObject]:
        bucket, prefix = _split(folder)
        key = ""
        with _explained(folder):
            try:
                if not (prefix and _BEYOND_OBSTORE.search(prefix)):
                    for page in self.bucket(bucket).list(prefix or None, chunk_size=PAGE_OBJECTS):
                        self._count("LIST")
                        for entry in page:
                            key, modified_at = entry["path"], _utc(entry["last_modified"])
                            yield StoredObject(f"s3://{bucket}/{key}", entry["size"], modified_at)
                    return
            except obstore.exceptions.InvalidPathError:
                pass
            for item in self._pages("list_objects_v2", "Contents", folder, StartAfter=key):
                yield _stored(bucket, item)

    def keeps_versions(self, folder: str) -> bool:
        with _explained(folder):
            return bool(self.client.get_bucket_versioning(Bucket=_split(folder)[0]).get("Status"))

    def noncurrent_versions(self, folder: str) -> Iterator[StoredObject]:
        if self.keeps_versions(folder):
            for item in self._pages("list_object_versions", "Versions[?!IsLatest]", folder):
                yield _stored(_split(folder)[0], item)

    def delete_noncurrent_versions(self, folder: str) -> None:
        old = self._pages("list_object_versions", "Versions[?!IsLatest]", folder)
        versions: list[ObjectIdentifierTypeDef] = [
            {"Key": item["Key"], "VersionId": item["VersionId"]} for item in old
        ]
        self._delete(_split(folder)[0], versions)

    def unfinished_uploads(self, folder: str) -> Iterator[StoredObject]:
        bucket, _ = _split(folder)
        for upload in self._pages("list_multipart_uploads", "Uploads", folder):
            parts = self.client.get_paginator("list_parts").paginate(
                Bucket=bucket, Key=upload["Key"], UploadId=upload["UploadId"]
            )
            try:
                with _explained(folder):
                    size_bytes = sum(filter(None, parts.search("Parts[].Size")))
            except FileNotFoundError:  # finished since it was listed
                continue
            started_at = upload.get("Initiated") or datetime.now(UTC)
            yield _stored(bucket, upload | {"Size": size_bytes, "LastModified": started_at})

    def _pages(self, operation: Any, items: str, folder: str, **more: str) -> Iterator[Any]:
        bucket, prefix = _split(folder + "/")
        with _explained(folder):
            paginator = self.client.get_paginator(operation)
            pages = paginator.paginate(Bucket=bucket, Prefix=prefix, **more)
            yield from filter(None, pages.search(items))

    def _delete(self, bucket: str, objects: "Sequence[ObjectIdentifierTypeDef]") -> None:
        for start in range(0, len(objects), PAGE_OBJECTS):
            with _explained(f"s3://{bucket}"):
                answer = self.client.delete_objects(
                    Bucket=bucket,
                    Delete={"Objects": objects[start : start + PAGE_OBJECTS], "Quiet": True},
                )
            for error in answer.get("Errors", ()):
                raise StoreError(
                    f"S3 would not delete s3://{bucket}/{error['Key']}: {error['Message']}. "
                    "Check the permissions, then run the same command again."
                )

    def _count(self, operation: str) -> None:
        with self._lock:
            self.requests[operation] += 1

    def _count_call(self, model: "OperationModel", **_: object) -> None:
        self._count(billed_as(model.name))


def _split(uri: str) -> tuple[str, str]:
    bucket, _, key = uri.partition("://")[2].partition("/")
    return bucket, key


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)


def _stored(bucket: str, item: "ObjectVersionTypeDef") -> StoredObject:
    uri = f"s3://{bucket}/{item['Key']}"
    return StoredObject(uri, item["Size"], _utc(item["LastModified"]), item.get("StorageClass"))


@contextmanager
def _explained(uri: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise FileNotFoundError(f"{uri} does not exist") from error
    except (ClientError, BotoCoreError, obstore.exceptions.BaseError) as error:
        code = error.response["Error"].get("Code") if isinstance(error, ClientError) else None
        if code in ("404", "NoSuchKey", "NoSuchUpload"):
            raise FileNotFoundError(f"{uri} does not exist") from error
        raise StoreError(
            f"S3 failed on {uri}: {first_line(error)}. "
            "Check the bucket's name and the catalog's s3.endpoint, s3.region and credentials."
        ) from error
