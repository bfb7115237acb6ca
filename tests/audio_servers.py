"""Strict stand-ins, on loopback, for ElevenLabs and for servers with OpenAI's audio API."""

import asyncio
import email
import io
import json
from contextlib import asynccontextmanager, suppress
from urllib.parse import parse_qs, urlsplit

import numpy as np
import soundfile
from rig import until

from orbi.contracts.audio import to_pcm
from orbi.fakes.sound import words_in

KEY = "sk_0123456789abcdef"
VOICE_ID = "Ab3dEf6hIj9kLm2nOp5q"
TONE_HZ = 600
LETTERS_PER_SECOND = 14
SILENCE_SECONDS = 0.5
HANG = "hang"


class Refusal(Exception):
    def __init__(self, status, body, kind="application/json"):
        self.status, self.kind = status, kind
        self.body = body if isinstance(body, bytes) else json.dumps(body).encode()


def eleven_error(status, code, message="No.", field="status"):
    return Refusal(status, {"detail": {field: code, "message": message}})


def openai_error(status, code, message="No."):
    return Refusal(status, {"error": {"message": message, "type": "error", "code": code}})


def tone(text, rate):
    """As long as the words would be, between two silences."""
    time = np.arange(round(len(text) / LETTERS_PER_SECOND * rate)) / rate
    quiet = np.zeros(round(SILENCE_SECONDS * rate))
    return np.concatenate([quiet, 0.3 * np.cos(2 * np.pi * TONE_HZ * time), quiet])


class AudioServer:
    """`fault` meets every request. Audio stops at `stops_at` seconds of sound: if it `breaks`,
    for good, and otherwise until `go_on` is set or the client hangs up."""

    def __init__(self):
        self.url = None
        self.fault = None
        self.stops_at, self.breaks, self.go_on = None, False, asyncio.Event()
        self.wav = {"samplerate": 22_050, "subtype": "PCM_16"}
        self.may_read_voices = True
        self.retired = ()
        self.rewrite = str
        self.requests, self.spoken, self.heard, self.hang_ups = [], [], [], 0
        self._handlers = []

    @asynccontextmanager
    async def serving(self):
        async with await asyncio.start_server(self._handle, "127.0.0.1", 0) as server:
            self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            yield self
            for handler in self._handlers:
                handler.cancel()

    async def _handle(self, reader, writer):
        self._handlers.append(asyncio.current_task())
        with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
            line, _, head = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
            headers = email.message_from_bytes(head)
            body = await reader.readexactly(int(headers.get("Content-Length", 0)))
            method, target, _ = line.decode().split()
            self.requests.append(body)
            try:
                if self.fault == HANG:
                    await reader.read()
                    raise ConnectionError
                if self.fault:
                    raise self.fault
                audio, bytes_per_second = self._route(method, urlsplit(target), headers, body)
                await self._stream(reader, writer, audio, bytes_per_second)
            except Refusal as answer:
                head = f"Content-Type: {answer.kind}\r\nContent-Length: {len(answer.body)}"
                writer.write(f"HTTP/1.1 {answer.status} X\r\n{head}\r\n\r\n".encode() + answer.body)
        writer.close()

    async def _stream(self, reader, writer, audio, bytes_per_second):
        async def send(data):
            for start in range(0, len(data), 1001):  # an odd size, which splits samples
                piece = data[start : start + 1001]
                writer.write(b"%x\r\n%s\r\n" % (len(piece), piece))
                await writer.drain()

        writer.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        stop = self.stops_at and round((SILENCE_SECONDS + self.stops_at) * bytes_per_second)
        await send(audio[:stop])
        if stop:
            if self.breaks:
                return
            await until(lambda: self.go_on.is_set() or reader.at_eof())
            self.hang_ups += reader.at_eof()
            await send(audio[stop:])
        writer.write(b"0\r\n\r\n")

    def _route(self, method, url, headers, body):
        if url.path.startswith("/v1/audio/"):
            if headers["Authorization"] != f"Bearer {KEY}":
                raise openai_error(401, "invalid_api_key", f"Wrong: {headers['Authorization']}")
        elif url.path.startswith("/v1/") and headers["xi-api-key"] != KEY:
            raise eleven_error(401, "invalid_api_key", f"Wrong: {headers['xi-api-key']}")
        match method, url.path.split("/")[1:]:
            case "GET", ["v1", "voices", _] if not self.may_read_voices:
                raise eleven_error(401, "missing_permissions", "It lacks voices_read.")
            case _, ["v1", "voices" | "text-to-speech", voice, *_] if voice != VOICE_ID:
                raise eleven_error(400, "voice_not_found")
            case "GET", ["v1", "voices", _]:
                raise Refusal(200, {"voice_id": VOICE_ID})
            case "POST", ["v1", "text-to-speech", _, "stream"]:
                return self._eleven(parse_qs(url.query), json.loads(body))
            case "POST", ["v1", "audio", "speech"]:
                return self._speech(json.loads(body))
            case "POST", ["v1", "audio", "transcriptions"]:
                raise Refusal(200, {"text": self._transcribe(headers["Content-Type"], body)})
        raise Refusal(404, {"detail": "Not Found"})

    def _eleven(self, query, body):
        if query.get("output_format") != ["pcm_24000"]:
            raise Refusal(200, b"ID3 and so on", "audio/mpeg")
        allowed = {"text", "model_id"}
        if body["model_id"] == "eleven_flash_v2_5":
            allowed |= {"previous_text", "language_code"}
        if set(body) - allowed:
            raise eleven_error(400, "unsupported_model")
        self.spoken.append(body)
        return to_pcm(tone(body["text"], 24_000)), 48_000

    def _check_model(self, model):
        if model in self.retired:
            raise openai_error(404, "model_not_found", f"The model `{model}` does not exist.")

    def _speech(self, body):
        self._check_model(body["model"])
        if set(body) != {"model", "input", "voice", "response_format"}:
            raise openai_error(400, "missing_required_parameter")
        if body["response_format"] != "wav":
            raise Refusal(200, b"ID3 and so on", "audio/mpeg")
        self.spoken.append(body)
        wav, audio = io.BytesIO(), tone(body["input"], self.wav["samplerate"])
        soundfile.write(wav, audio, format="WAV", **self.wav)
        return wav.getvalue(), len(wav.getvalue()) / len(audio) * self.wav["samplerate"]

    def _transcribe(self, content_type, body):
        parts = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
        form = {p.get_param("name", header="content-disposition"): p for p in parts.get_payload()}
        file = form.pop("file", None)
        fields = {name: part.get_payload() for name, part in form.items()}
        self._check_model(fields["model"])
        language = "languages[]" if fields["model"] == "gpt-transcribe" else "language"
        if (
            set(fields) != {"model", "response_format", language}
            or fields["response_format"] != "json"
            or not (file and file.get_filename().endswith(".wav"))
            or file.get_content_type() != "audio/wav"
        ):
            raise openai_error(400, "invalid_request")
        audio, _ = soundfile.read(io.BytesIO(file.get_payload(decode=True)), dtype="float32")
        self.heard.append((words_in(audio), fields[language]))
        return self.rewrite(words_in(audio))
