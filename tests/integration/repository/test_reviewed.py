"""`make reviewed`, with a script in place of `gh` that gives GitHub's answer."""

import json
import sys

import pytest

from tests.integration.repository.targets import make, path_with

PUSHED, LAST, EARLIER = "a" * 40, "b" * 40, "c" * 40
APPROVED = ("APPROVED", LAST)


def pull_request(*reviews, merged_as=PUSHED):
    nodes = [{"state": state, "commit": {"oid": commit}} for state, commit in reviews]
    return {
        "number": 7,
        "headRefOid": LAST,
        "mergeCommit": merged_as and {"oid": merged_as},
        "latestOpinionatedReviews": {"nodes": nodes},
    }


def answering(*pull_requests):
    commit = {"associatedPullRequests": {"nodes": pull_requests}}
    return f"echo '{json.dumps({'data': {'repository': {'object': commit}}})}'"


def check(folder, gh):
    run = {"GITHUB_REPOSITORY": "ada/books", "GITHUB_SHA": PUSHED}
    return make("reviewed", f"PYTHON={sys.executable}", PATH=path_with(folder, gh=gh), **run)


def test_the_merge_of_an_approved_pull_request_may_deploy(tmp_path):
    answer = answering(pull_request(merged_as=None), pull_request(APPROVED))
    assert check(tmp_path, f'echo "$@" > {tmp_path}/asked; {answer}').returncode == 0
    asked = (tmp_path / "asked").read_text()
    assert all(part in asked for part in ("owner=ada", "name=books", PUSHED, "writersOnly: true"))


REFUSED = {
    "a direct push": (answering(), "no pull request was merged"),
    "an open one": (answering(pull_request(APPROVED, merged_as=None)), "no pull request"),
    "another's merge": (answering(pull_request(APPROVED, merged_as=EARLIER)), "no pull request"),
    "no review": (answering(pull_request()), "nobody with write access approved"),
    "a push after approval": (answering(pull_request(("APPROVED", EARLIER))), "the last commit"),
    "a dismissed approval": (answering(pull_request(("DISMISSED", LAST))), "nobody"),
    "an objection": (
        answering(pull_request(APPROVED, ("CHANGES_REQUESTED", EARLIER))),
        "still asks for changes",
    ),
    "an outage": ("exit 1", "GitHub did not say"),
}


@pytest.mark.parametrize(("gh", "reason"), REFUSED.values(), ids=REFUSED)
def test_anything_else_may_not(tmp_path, gh, reason):
    made = check(tmp_path, gh)
    assert made.returncode
    assert reason in made.stdout
