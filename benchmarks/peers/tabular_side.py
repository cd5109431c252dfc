"""In AutoGluon's venv, on one core: tabular_side.py TRAIN TEST OUT PRESET METRIC [SECONDS]"""

import os
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor

os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
train, test = (pd.read_csv(path) for path in sys.argv[1:3])
out, preset, metric, *limit = sys.argv[3:]
target = train.columns[-1]
numeric = pd.api.types.is_numeric_dtype(train[target])
with tempfile.TemporaryDirectory() as folder:
    began = time.process_time()
    predictor = TabularPredictor(
        target,
        problem_type="regression" if numeric else None,
        eval_metric=metric or None,
        path=folder,
        verbosity=0,
    ).fit(
        train,
        presets=preset,
        time_limit=float(limit[0]) if limit else None,
        num_cpus=1,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        # Under a minute, the trial of stacking leaves no time for any model, and the fit fails.
        **({"dynamic_stacking": False} if limit and float(limit[0]) < 60 else {}),
        ds_args={"memory_safe_fits": False},  # or that stage would run in an untimed process
    )
    seconds = time.process_time() - began
    answers = predictor.predict(test).to_frame() if numeric else predictor.predict_proba(test)
answers.assign(seconds=seconds).to_csv(Path(out), index=False)
