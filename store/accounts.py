"""Who may log in, and who has. Passwords and session tokens are kept only as hashes."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from threading import Lock
from typing import Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from core.errors import NotFoundError, UserError
from store.collections import checked_name
from store.ratings import rater_key
from store.workspace import Workspace

Role = Literal["lead", "reviewer"]

PASSWORD_LENGTHS = range(8, 1001)
SESSION_SECONDS = 30 * 24 * 3600

_HASHER = PasswordHasher()
_ONE_GUESS_AT_A_TIME = Lock()  # each takes 64 MB


@dataclass(frozen=True)
class Account:
    name: str
    role: Role


def every(workspace: Workspace) -> list[Account]:
    with workspace.reading() as db:
        return [Account(*row) for row in db.execute("SELECT name, role FROM accounts ORDER BY key")]


def add(workspace: Workspace, name: str, role: Role, password: str) -> Account:
    name, hashed = checked_name(name, "Give the account a name"), _hashed(password)
    with workspace.writing() as db:
        values = [rater_key(name), name, role, hashed]
        if not db.execute("INSERT INTO accounts VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", values).rowcount:
            raise UserError(f"There is already an account {name!r}.")
    return Account(name, role)


def set_password(workspace: Workspace, name: str, password: str) -> None:
    """It also ends the account's sessions."""
    hashed = _hashed(password)
    with workspace.writing() as db:
        _found(db.execute("UPDATE accounts SET password = ? WHERE key = ?", [hashed, rater_key(name)]).rowcount, name)
        db.execute("DELETE FROM sessions WHERE account = ?", [rater_key(name)])


def remove(workspace: Workspace, name: str) -> None:
    """Its ratings stay."""
    with workspace.writing() as db:
        _found(db.execute("DELETE FROM accounts WHERE key = ?", [rater_key(name)]).rowcount, name)


def log_in(workspace: Workspace, name: str, password: str) -> str | None:
    """A new session's token."""
    with workspace.reading() as db:
        row = db.execute("SELECT password FROM accounts WHERE key = ?", [rater_key(name)]).fetchone()
    with _ONE_GUESS_AT_A_TIME:
        if not row:
            _HASHER.hash(password)  # so that an unknown name takes as long as a wrong password
            return None
        try:
            _HASHER.verify(row[0], password)
        except VerificationError:
            return None
    token = secrets.token_urlsafe()
    with workspace.writing() as db:
        db.execute("DELETE FROM sessions WHERE until < ?", [time.time()])
        db.execute(
            "INSERT INTO sessions VALUES (?, ?, ?)", [_digest(token), rater_key(name), time.time() + SESSION_SECONDS]
        )
    return token


def log_out(workspace: Workspace, token: str) -> None:
    with workspace.writing() as db:
        db.execute("DELETE FROM sessions WHERE digest = ?", [_digest(token)])


def of_session(workspace: Workspace, token: str) -> Account | None:
    query = "SELECT name, role FROM sessions JOIN accounts ON key = account WHERE digest = ? AND until > ?"
    with workspace.reading() as db:
        row = db.execute(query, [_digest(token), time.time()]).fetchone()
    return Account(*row) if row else None


def _hashed(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS:
        raise UserError(f"A password needs {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]:,} characters.")
    return _HASHER.hash(password)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _found(rows: int, name: str) -> None:
    if not rows:
        raise NotFoundError(f"There is no account {name!r}.")
