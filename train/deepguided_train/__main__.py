"""The deepguided-train command."""

import argparse
import dataclasses
import sys
import zlib
from pathlib import Path

from . import recipes
from .export_check import find_program
from .fingerprints import hash_images
from .learn_operator import ARCHITECTURES, Settings, learn_operator
from .model_file import write_model
from .pairs import make_targets
from .paper_import import import_checkpoint
from .pictures import InputError, list_pictures, write_whole
from .refinement import PAPER_RADII
from .svlrm import export_check as svlrm_check
from .svlrm import recipes as svlrm_recipes
from .training import Process

EXAMPLES = """examples:
  deepguided-train learn --inputs before --targets after -o mine.dgm
  deepguided-train learn --inputs photos --command "convert {input} -sepia-tone 80% {output}" -o sepia.dgm
  deepguided-train recipe dehaze --photos photos -o dehaze.dgm
  deepguided-train joint depth_upsample --data data -o depth_upsample.dgm
  deepguided-train import hr_ad_net_latest.pth -o theirs.dgm
"""


def _work_folder(options: argparse.Namespace, *sources: Path | None) -> Path:
    work = Path(options.work or f"{options.output}.work")
    for source in sources:
        if source is not None and work.resolve().is_relative_to(source.resolve()):
            raise InputError(
                f"the work folder {work} is inside {source}, and would be read as pictures; move it with --work"
            )
    return work


def _folder_for(work: Path, kind: str, *recipe: object) -> Path:
    """Each way of making pictures has its own folder, so that changing it never leaves stale ones in use."""
    return work / f"{kind}-{zlib.crc32(repr(recipe).encode()):08x}"


def _learn(options: argparse.Namespace) -> None:
    program, work = find_program("deepguided", options.programs), _work_folder(options, options.inputs, options.targets)
    process = Process.start(options.device)
    targets = options.targets or _folder_for(work, "targets", options.inputs.resolve(), options.command)
    if options.command and process.rank == 0:
        make_targets(options.inputs, targets, options.command, options.jobs)
    process.wait_for_all()
    settings = Settings(
        options.architecture,
        options.steps or Settings.steps,
        validation=options.validation,
        turns=options.turns,
        spread=options.spread,
    )
    description = options.description or f"Learned from {options.inputs.resolve().name}"
    learn_operator(options.inputs, targets, options.output, work, description, settings, program, process)


def _recipe(options: argparse.Namespace) -> None:
    name, recipe = options.name, recipes.RECIPES[options.name]
    if name == "style" and options.style_reference is None:
        raise InputError("the style recipe needs --style-reference, the picture whose look it copies")
    program, work = find_program("deepguided", options.programs), _work_folder(options, options.photos)
    reference = options.style_reference.read_bytes() if name == "style" else None
    photos_hash = hash_images(options.photos, list_pictures(options.photos))
    inputs = _folder_for(work, "inputs", name, photos_hash)
    targets = _folder_for(work, "targets", name, photos_hash, reference)
    process = Process.start(options.device)
    if process.rank == 0:
        recipes.write_views(name, options.photos, inputs, targets)
        if name != "retouch":
            tool = find_program("deepguided_operator", options.programs)
            make_targets(inputs, targets, recipes.target_command(name, tool, options.style_reference), options.jobs)
    process.wait_for_all()
    settings = dataclasses.replace(recipe.settings, steps=options.steps or recipe.settings.steps, validation=0.05)
    learn_operator(inputs, targets, options.output, work, recipe.description, settings, program, process)


def _joint(options: argparse.Namespace) -> None:
    program, work = find_program("deepguided", options.programs), _work_folder(options)
    process = Process.start(options.device)
    model = svlrm_recipes.train(options.name, options.architecture, options.data, options.steps, work, process)
    if process.rank == 0:
        unchecked = work / "unchecked.dgm"
        write_model(unchecked, model, svlrm_recipes.RECIPES[options.name].description)
        agreement = svlrm_check.check_export(program, unchecked, model)
        write_whole(options.output, unchecked.read_bytes())
        print(f"Wrote {options.output}; the library agrees with PyTorch to {agreement:.1f} dB")


def _import(options: argparse.Namespace) -> None:
    import_checkpoint(options.checkpoint, options.output, options.task)
    print(f"Wrote {options.output}")


def _backbones(options: argparse.Namespace) -> None:
    from .backbones import write_predictions  # only this command needs the model hub's client

    write_predictions(options.data, options.output, options.steps)


def _positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"got {text}; expected a whole number from 1 up")
    return int(text)


def _share(text: str) -> float:
    if not 0 < float(text) < 1:
        raise argparse.ArgumentTypeError(f"got {text}; expected a share between 0 and 1")
    return float(text)


def _parser() -> argparse.ArgumentParser:
    writing = argparse.ArgumentParser(add_help=False)
    writing.add_argument("-o", "--output", type=Path, required=True, help="the .dgm file to write")
    training = argparse.ArgumentParser(add_help=False, parents=[writing])
    training.add_argument(
        "--steps", type=_positive, help=f"training steps (default: {Settings.steps}, or the recipe's)"
    )
    training.add_argument("--work", type=Path, help="folder for made targets and checkpoints (default: OUTPUT.work)")
    training.add_argument("--device", choices=["cpu", "cuda"], help="default: cuda if PyTorch sees a GPU")
    training.add_argument("--jobs", type=_positive, help="targets made at once (default: one per core)")
    training.add_argument("--programs", type=Path, help="folder of the deepguided program, which checks the export")

    parser = argparse.ArgumentParser(
        "deepguided-train",
        description="Makes deepguided models.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    learn = commands.add_parser("learn", parents=[training], help="learn an operator from before and after pictures")
    learn.add_argument("--inputs", type=Path, required=True, help="folder of pictures before the operator")
    source = learn.add_mutually_exclusive_group(required=True)
    source.add_argument("--targets", type=Path, help="folder of the same names after it")
    source.add_argument("--command", help="makes a PNG target; {input} and {output} stand for the paths")
    learn.add_argument("--architecture", choices=ARCHITECTURES, default=Settings.architecture, help="default: bands")
    learn.add_argument("--validation", type=_share, default=Settings.validation, help="share held out (default: 0.1)")
    learn.add_argument("--no-turns", dest="turns", action="store_false", help="for an operator that tells up from down")
    learn.add_argument("--spread", action="store_true", help="for an operator that works on gradients, as L0 does")
    learn.add_argument("--description", help="one line, kept in the model")
    learn.set_defaults(run=_learn)

    recipe = commands.add_parser("recipe", parents=[training], help="train one of the shipped operators again")
    recipe.add_argument("name", choices=recipes.RECIPES)
    recipe.add_argument("--photos", type=Path, required=True, help="folder of finished photos")
    recipe.add_argument("--style-reference", type=Path, help="for style: the picture whose look is copied")
    recipe.set_defaults(run=_recipe)

    joint = commands.add_parser("joint", parents=[training], help="train a shipped SVLRM model or refiner again")
    joint.add_argument("name", choices=svlrm_recipes.RECIPES)
    joint.add_argument("--data", type=Path, required=True, help="the data folder that doc/training.md describes")
    joint.add_argument("--architecture", choices=svlrm_recipes.ARCHITECTURES, default="cells", help="default: cells")
    joint.set_defaults(run=_joint)

    importer = commands.add_parser("import", parents=[writing], help="convert a checkpoint of either paper's models")
    importer.add_argument("checkpoint", type=Path)
    importer.add_argument("--task", choices=PAPER_RADII, help="for a model with a refinement guide: what it predicts")
    importer.set_defaults(run=_import)

    backbones = commands.add_parser("backbones", help="make the coarse predictions on which the refiners are scored")
    backbones.add_argument("--data", type=Path, required=True, help="the data folder")
    backbones.add_argument("-o", "--output", type=Path, required=True, help="the folder to fill")
    backbones.add_argument("--steps", type=_positive, default=1200, help="for each head (default: 1200)")
    backbones.set_defaults(run=_backbones)
    return parser


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except (InputError, OSError) as error:
        print(f"deepguided-train: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("deepguided-train: stopped; the same command goes on from the last checkpoint", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
