"""The commands that fit an installation into a shell and into Airflow."""

import shlex

import click

from courselens.cli import output
from courselens.cli.options import PROGRAM, OneOf, json_option


@click.command()
@click.argument("shell", type=OneOf(("bash", "zsh", "fish")))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete commands.

    \b
    In ~/.bashrc:    eval "$(courselens completion bash)"
    In ~/.zshrc:     eval "$(courselens completion zsh)"
    In config.fish:  courselens completion fish | source
    """
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, PROGRAM, f"_{PROGRAM.upper()}_COMPLETE", f"{shell}_source")


@click.command()
@json_option
def airflow(as_json: bool) -> None:
    """Print the variables that point Airflow at the DAGs.

    \b
    Before Airflow starts:  eval "$(courselens airflow)"
    """
    from courselens.jobs.airflow_files import airflow_folders

    folders = airflow_folders()
    if as_json:
        output.show_json(folders)
    else:
        click.echo(f"export AIRFLOW__CORE__DAGS_FOLDER={shlex.quote(folders.dags)}")
        click.echo(f"export AIRFLOW__CORE__PLUGINS_FOLDER={shlex.quote(folders.plugins)}")


COMMANDS = (completion, airflow)
