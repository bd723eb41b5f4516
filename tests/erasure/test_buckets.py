"""Erasing from a transcript store and a DVC remote on S3."""

import json
import os
import shutil
from contextlib import chdir

import pytest
from botocore.exceptions import ClientError

from callbench.erasure.buckets import Versions
from callbench.store.journal import Job, Journal, Journals, Part
from callbench.store.s3 import s3_client
from callbench.store.transcripts import open_store
from tests.erasure.office import CALL, WORD, Office, holds
from tests.quarterly.company import Company

pytest.importorskip("dvc_s3")


def every_version(bucket):
    listed = s3_client().list_object_versions(Bucket=bucket)
    found = {(one["Key"], one["VersionId"]): b"" for one in listed.get("DeleteMarkers", ())}
    for one in listed["Versions"]:
        got = s3_client().get_object(Bucket=bucket, Key=one["Key"], VersionId=one["VersionId"])
        found[one["Key"], one["VersionId"]] = got["Body"].read()
    return found


def add_remote(office, address):
    endpoint = os.environ["AWS_ENDPOINT_URL"]
    with (office.root / ".dvc/config").open("a") as config:
        config.write(f"['remote \"cloud\"']\n    url = {address}\n    endpointurl = {endpoint}\n")


def test_no_version_is_left_in_a_bucket_and_a_stale_clone_uploads_none(office, cli, s3_address):
    bucket, marks = s3_address.removeprefix("s3://"), office.marks()
    s3_client().put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    Company(office.root, {}).configure(store=f"{s3_address}/store")
    assert cli("stage", "transcribe", "paid").code == 0
    journals = Journals(open_store(office.workspace), "deepgram")
    for name in ("finished", WORD):
        part = Part(jobs=[Job(name=name, destination="", id="job-7")])
        journals.save(Journal(key=f"{marks[1].decode()}/{name}.json", parts={"0": part}))
    journals.remove(f"{marks[1].decode()}/finished.json")
    add_remote(office, f"{s3_address}/dvc")
    office.dvc("push", remote="cloud")
    before = every_version(bucket)
    held = {key.split("/")[0] for (key, _), data in before.items() if holds(key, data, marks)}
    assert held == {"store", "dvc"}
    stale = Office(shutil.copytree(office.root, office.root.with_name("stale")), None)

    done = cli("forget", CALL)
    assert done.code == 0, done.err
    assert "deepgram may still hold the audio, as job-7" in done.out
    with chdir(stale.root):
        assert "has been erased" in cli("stage", "transcribe", "paid").err
    after = every_version(bucket)
    assert [key for (key, _), data in after.items() if holds(key, data, marks)] == []
    paid = {
        k for k, data in before.items() if b'"responses"' in data and not holds("", data, marks)
    }
    assert len(paid) > 10
    assert paid <= after.keys()
    assert office.traces(marks, office.root) == []
    assert cli("stage", "transcribe", "paid").code == 0
    assert not office.vendor.billed


@pytest.mark.parametrize("s3_address", ["moto"], indirect=True)
def test_buckets_out_of_reach_are_named_and_hold_up_nothing_else(office, cli, s3_address):
    marks, params = office.marks(), office.root / "params.yaml"
    params.write_text(json.dumps(json.loads(params.read_text()) | {"store": "s3://absent/store"}))
    add_remote(office, "s3://absent/dvc")
    failed = cli("forget", CALL)
    assert failed.code == 2
    assert "s3://absent/store: NoSuchBucket" in failed.err
    assert "remote 'cloud'" in failed.err
    assert office.traces(marks) == []


@pytest.mark.parametrize("keeps_versions", [True, False])
def test_every_page_of_a_bucket_is_listed_on_any_server(s3_address, keeps_versions):
    bucket, keys = s3_address.removeprefix("s3://"), [f"in/{n}" for n in range(5)]
    for key in (*keys, "out/0"):
        s3_client().put_object(Bucket=bucket, Key=key, Body=b"")

    def request(method, **given):
        if method == "list_object_versions" and not keeps_versions:
            raise ClientError({"Error": {"Code": "NotImplemented"}}, method)
        return getattr(s3_client(), method)(**given, MaxKeys=2)

    assert [key for key, _ in Versions(request, bucket).under("in/")] == keys
