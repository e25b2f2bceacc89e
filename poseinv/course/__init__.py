"""What the notebooks use to tell a reader whether their code, and the text, are right."""

from . import exercise
from .checks import check, claim
