import trustme

from tests.integration.repository.targets import git, make


def test_a_key_that_was_committed_and_then_removed_is_found_and_not_shown(tmp_path):
    key = trustme.CA(key_type=trustme.KeyType.RSA).private_key_pem.bytes().decode()
    git(tmp_path, "init")
    git(tmp_path, "commit", "--allow-empty", "--message=Start")
    assert make("secrets", f"PROJECT={tmp_path}").returncode == 0

    (tmp_path / "mail.pem").write_text(key)
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "--message=Add a key")
    git(tmp_path, "rm", "mail.pem")
    git(tmp_path, "commit", "--message=Remove it")
    made = make("secrets", f"PROJECT={tmp_path}")

    assert made.returncode
    assert "mail.pem" in made.stdout
    assert key.splitlines()[1] not in made.stdout
