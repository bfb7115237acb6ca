"""Pipecat on the default sound device, with Orbi's models. `gap.py` runs it.

It has Pipecat's defaults, except that replies stop at 60 tokens. With `--fastest` it has every
setting that brings its first sound forward.
"""

import argparse
import asyncio
import json
import os
from pathlib import Path

os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1", "OPENBLAS_NUM_THREADS": "1"}

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators import llm_response_universal as aggregators
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.tts_service import TextAggregationMode
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.local.audio import LocalAudioTransport, LocalAudioTransportParams
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.workers.runner import WorkerRunner

PROMPT = "You are Orbi, a friendly home robot. You answer aloud in one or two short sentences."


def tell(event: str, **fields: object) -> None:
    print(json.dumps({"event": event, **fields}), flush=True)


async def converse(args: argparse.Namespace) -> None:
    sound = LocalAudioTransportParams(audio_in_enabled=True, audio_out_enabled=True)
    listening = aggregators.LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    voicing, limit = TextAggregationMode.SENTENCE, 60
    if args.fastest:
        sound.audio_out_10ms_chunks = 1
        # Voiced token by token, a reply drags on; a short one also keeps its history quick.
        voicing, limit = TextAggregationMode.TOKEN, 16
        listening = aggregators.LLMUserAggregatorParams(
            vad_analyzer=SileroVADAnalyzer(params=VADParams(stop_secs=0.1)),
            user_turn_strategies=UserTurnStrategies(
                stop=[SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=0)]
            ),
        )
    card = LocalAudioTransport(sound)
    person, robot = aggregators.LLMContextAggregatorPair(LLMContext(), user_params=listening)
    whisper = WhisperSTTService.Settings(model=args.whisper)
    model = OpenAILLMService.Settings(model="local", system_instruction=PROMPT, max_tokens=limit)
    ears = WhisperSTTService(device="cpu", compute_type="int8", settings=whisper)
    brain = OpenAILLMService(base_url=args.url, api_key=args.key, settings=model)
    voice = PiperTTSService(
        settings=PiperTTSService.Settings(voice=args.voice.stem),
        download_dir=args.voice.parent,
        text_aggregation_mode=voicing,
    )
    worker = PipelineWorker(
        Pipeline([card.input(), ears, person, brain, voice, card.output(), robot])
    )
    worker.add_event_handler("on_pipeline_started", lambda *_: tell("ready"))
    person.add_event_handler("on_user_turn_stopped", lambda *a: tell("heard", text=a[-1].content))
    robot.add_event_handler(
        "on_assistant_turn_stopped", lambda *a: tell("turn", text=a[-1].content)
    )
    runner = WorkerRunner()
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in (("url", str), ("key", str), ("whisper", str), ("voice", Path)):
        parser.add_argument(f"--{name}", type=kind, required=True)
    parser.add_argument("--fastest", action="store_true")
    asyncio.run(converse(parser.parse_args()))
