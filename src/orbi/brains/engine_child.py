"""The child process that runs llama.cpp's server.

It reads one line of JSON (its options, kept off the command line because they hold the key),
answers with one line (its address and device), and exits when standard input closes, which the
operating system does for a parent that dies in any way.
"""

import json
import os
import signal
import sys
import threading
from typing import Any

import psutil


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    options: dict[str, Any] = json.loads(sys.stdin.readline())
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    # Hearing, the voice and the audio threads come first: their work is short and awaited.
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or _nicer())

    os.environ.pop("OMP_THREAD_LIMIT", None)  # the parent sets it while its voice detector loads
    import xllamacpp

    cpu = xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_CPU
    devices = xllamacpp.get_device_info()
    gpus = [d["description"] for d in devices if d["type"] != cpu and d["memory_total"]]
    params = xllamacpp.CommonParams()
    params.model.path = options.pop("model")
    params.mmproj.path = options.pop("projector")
    params.lora_adapters = list(map(xllamacpp.CommonAdapterLoraInfo, options.pop("adapters", ())))
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = options.pop("threads")
    # Mapped weights would be held twice once repacked, and can be paged out between turns.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    params.hostnames = ["127.0.0.1"]
    params.ui = params.warmup = False
    params.offline = True
    params.enable_reasoning = 0
    params.cache_ram_mib = 0
    params.n_threads_http = 4
    params.verbosity = 1
    if gpus:
        options.pop("n_batch", None)  # small batches only keep a CPU quick to interrupt
    else:
        params.fit_params = False
        # On a CPU it makes each generated token a third slower.
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    for name, value in options.items():
        setattr(params, name, value)
    server = xllamacpp.Server(params)
    started = {"url": server.listening_address, "device": gpus[0] if gpus else "CPU"}
    print(json.dumps(started), file=answer, flush=True)
    threading.Event().wait()


def _nicer() -> int:
    return min(19, psutil.Process().nice() + 10)


def _leave_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
