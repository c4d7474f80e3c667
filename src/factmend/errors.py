"""The errors factmend raises on purpose. Each message is one line that names the cause."""


class FactmendError(Exception):
    """Base of every error that a user can act on."""


class InputError(FactmendError, ValueError):
    """A source, summary, row or file cannot be used."""


class SettingsError(FactmendError, ValueError):
    """An option or a config value cannot be used."""


class ModelError(FactmendError):
    """A checkpoint or a pretrained model cannot be loaded."""


def one_line(error: BaseException) -> str:
    """The gist of another library's error, which may run to many lines."""
    if callable(details := getattr(error, "errors", None)):  # pydantic
        first = details()[0]
        field, message = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        return f"{field}: {message}" if field else str(message)
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
