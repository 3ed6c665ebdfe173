"""The options that publish a result."""

import argparse


def add_comment_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--comment-mr",
        metavar="REF",
        nargs="?",
        const="",
        help="keep one comment on an open change up to date (default: this job's or branch's)",
    )
    add_comment_key_option(parser)
    parser.add_argument(
        "--comment-if-needed",
        action="store_true",
        help="start no comment when there is nothing to act on",
    )
    parser.set_defaults(draft_mr=False, remote=None)


def add_comment_key_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--comment-key", metavar="NAME", help="jobs with different names keep different comments"
    )


def add_delivery_options(parser: argparse.ArgumentParser) -> None:
    """For a command that makes a patch."""
    add_comment_option(parser)
    parser.add_argument(
        "--draft-mr", action="store_true", help="push the patch on a new branch and open a draft"
    )
    parser.add_argument("--remote", metavar="NAME", help="the draft's remote (default: origin)")
