import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsfab.runtime.system.credentials.masking import (
    MASK,
    StreamMasker,
    guard,
    mask,
    mask_data,
    mask_fragment,
)
from docsfab.runtime.system.credentials.names import is_credential_file, is_credential_variable

CONFIGURED = 'c0nfigured"key-8842'
# Put together here, so that secret scanners leave this file alone.
TOKENS = ["ghp_" + "a1B2" * 9, "sk-" + "proj-Zx81mQp02LkdUw7Ty65R", "AKIA" + "Q3EGRZ7XW2LMN5PB"]
BLOCK = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + "Ab1+" * 16 + "\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize("secret", [CONFIGURED, *TOKENS, BLOCK])
def test_credentials_are_withheld_and_lines_keep_their_numbers(secret):
    guard(CONFIGURED)
    assert mask(f"a {secret} b") == f"a {MASK}" + "\n" * secret.count("\n") + " b"
    assert secret not in str(mask_data({"k": [secret]}))


@pytest.mark.parametrize(
    "text",
    [
        "your-token-here",
        "dummy-key",
        "sk-" + "x" * 30,
        "sk-your-openai-api-key-goes-here",
        "task-0123456789abcdefghijklmn",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
    ],
)
def test_placeholders_are_left_alone(text):
    guard("your-token-here")
    guard("dummy-key")
    assert mask(text) == text


@given(
    st.lists(
        st.sampled_from([CONFIGURED, *TOKENS, BLOCK, "words", "sk", "---", "c0n"]), max_size=6
    ),
    st.lists(st.integers(1, 30), min_size=1),
)
def test_however_a_stream_is_cut_it_shows_what_the_whole_would(parts, lengths):
    guard(CONFIGURED)
    text, masker, shown, at = " ".join(parts), StreamMasker(), "", 0
    for length in lengths * len(text):
        shown += masker.feed(text[at : at + length])
        if (at := at + length) >= len(text):
            break
    assert shown + masker.finish() == mask(text)


@pytest.mark.parametrize(
    "layout", ["> {}\n", "# {}\n", " * {}\n", '    "{}\\n" +\n', "  '{}',\n", "// {}\r\n"]
)
def test_a_private_key_is_withheld_in_quotes_and_comments(layout):
    assert "Ab1+" not in mask("".join(map(layout.format, BLOCK.split("\n"))))


def test_a_pgp_key_is_withheld_behind_its_headers():
    block = BLOCK.replace("-----\n", "-----\nVersion: GnuPG v2.0.22 (GNU/Linux)\n\n", 1)
    masker = StreamMasker()
    assert "Ab1+" not in mask(block) + "".join(map(masker.feed, block)) + masker.finish()


def test_copies_of_credential_files_count_and_samples_do_not():
    copies = [".env~", ".env-prod", "app/.env_old", "id_rsa.bak", "a.tfstate.backup", "a.ppk"]
    samples = [".env.example", ".env.local.example", ".env-sample", "id_rsa.pub", "docs/env.md"]
    assert list(filter(is_credential_file, copies + samples)) == copies


def test_a_long_path_is_not_taken_for_a_line_of_a_key():
    path = "a/src/main/java/org/example/commons/lang3/builder/ReflectionToStringBuilder.java"
    assert mask_fragment(f"{path} {'Zq7/' * 16}") == f"{path} {MASK}"


def test_variables_are_judged_by_their_names():
    named = ["MYSQL_PWD", "ACCESSKEY", "signingKey", "AUTHORIZATION", "CI_CREDS", "SESSION_COOKIE"]
    others = ["PWD", "OLDPWD", "GIT_AUTHOR_NAME", "SSH_AUTH_SOCK", "XAUTHORITY", "KEYBOARD"]
    assert list(filter(is_credential_variable, named + others)) == named
