"""The example that ends each command's `--help`, by the command's name."""

EXAMPLES = {
    "demo": "-o ivekit-demo",
    "build": "footage/ -o work",
    "curate": "footage/ -o work --set quality.min_short_side=720",
    "prompt": "work --set prompts.cases_per_clip=2",
    "checklist": "work",
    "review": "work",
    "audit": "work",
    "export": "work -o dataset --skip-doubtful",
    "clean": "talk.mov -o talk.mp4 --remove inpaint",
    "edit": "cases.csv -o edited --editor my_model.py:MyModel",
    "evaluate": "cases.csv edited -o run",
    "merge": "run-0 run-1 -o run",
    "score": "run --by category",
    "compare": "run-a run-b -o board",
    "figure": "run-a run-b --case short_0001 -o figure.pdf",
    "study": "run-a run-b -o study --cases 20",
    "import": "ivebench -o work",
    "validate": "dataset",
    "stats": "dataset -o stats.html",
    "diff": "ivebench dataset",
    "publish": "dataset you/name --version 1.0.0 --license cc-by-4.0",
    "doctor": "ivebench --profile portable",
    "fetch": "ivebench --profile portable",
    "models": "--check",
    "cache": "",
    "list": "--plugin my_metric.py",
    "compat ivebench": "--source_videos_path in --target_videos_path out --info_json_path prompts.json",
    "compat ivebench-average": "-i results.csv -o average.csv",
    "compat coinve": "--input checklist.json",
}


def example(command: str) -> str:
    return f"Example: ivekit {command} {EXAMPLES[command]}".rstrip()
