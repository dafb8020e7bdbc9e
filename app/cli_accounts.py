"""The commands for a team's accounts."""

from typing import Annotated, Literal

import typer

from app.cli_options import DEFAULT_WORKSPACE, DataOption, open_workspace

commands = typer.Typer(help="Say who may log in. Once there is an account, everyone must.", no_args_is_help=True)

NameArgument = Annotated[str, typer.Argument(help="The name to log in and rate under.")]
PasswordOption = Annotated[
    str,
    typer.Option(
        prompt=True,
        hide_input=True,
        confirmation_prompt=True,
        envvar="EDGEVIDCAP_PASSWORD",
        help="Asked for if not given.",
    ),
]


@commands.command()
def add(
    name: NameArgument,
    password: PasswordOption,
    role: Annotated[
        Literal["lead", "reviewer"] | None, typer.Option(show_default="lead for the first account, then reviewer")
    ] = None,
    data: DataOption = DEFAULT_WORKSPACE,
) -> None:
    """Create an account."""
    from store import accounts

    workspace = open_workspace(data, create=True)
    account = accounts.add(workspace, name, role or ("reviewer" if accounts.every(workspace) else "lead"), password)
    typer.echo(f"{account.name} can log in as a {account.role}.")


@commands.command("list")
def list_(data: DataOption = DEFAULT_WORKSPACE) -> None:
    """Print each account and its role."""
    from store import accounts

    for account in accounts.every(open_workspace(data)):
        typer.echo(f"{account.name}\t{account.role}")


@commands.command("password")
def set_password(name: NameArgument, password: PasswordOption, data: DataOption = DEFAULT_WORKSPACE) -> None:
    """Set a new password, and log the account out."""
    from store import accounts

    accounts.set_password(open_workspace(data), name, password)


@commands.command()
def remove(name: NameArgument, data: DataOption = DEFAULT_WORKSPACE) -> None:
    """Remove an account. Its ratings stay."""
    from store import accounts

    accounts.remove(open_workspace(data), name)
