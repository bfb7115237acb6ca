import asyncio
import errno

import pytest
from jibos import joined, on_jibo, told
from rig import robot, until

from orbi.bodies.jibo import driver, jibo_body, link
from orbi.contracts.errors import OrbiError
from orbi.fakes.jibo import EmulatedJibo
from orbi.stage import assembly

pytestmark = [pytest.mark.usefixtures("no_leaked_tasks"), pytest.mark.timeout(90)]


@pytest.fixture(autouse=True)
def _eager(monkeypatch):
    monkeypatch.setattr(assembly, "RETRY_SECONDS", 0.01)


def tools(rig):
    return sorted(tool.name for tool in rig.robot.stage.tools)


async def test_talk_works_while_he_is_off_and_he_joins_after_each_power_cycle():
    async with EmulatedJibo() as jibo:
        await jibo.switch_off()
        async with robot("Alone.", "Cut off.", "Back.", sound=False, jibo_ip=jibo.address) as rig:
            await rig.turn("Hello.")
            assert (rig.texts("said"), tools(rig)) == (["Alone."], ["set_volume"])
            await jibo.switch_on()
            await joined(rig)
            whole, jibo.hardware.stalls = tools(rig), True
            await rig.type("Go on.")
            await jibo.until("saying")
            await jibo.switch_off()
            await rig.settle()
            await told(rig, "The link to Jibo was lost")
            jibo.hardware.stalls = False
            await jibo.switch_on()
            await joined(rig)
            await jibo.hey_jibo()
            await jibo.hear("hello")
            await jibo.until("said", "Back.")
            assert tools(rig) == whole
            assert {"see", "look_at_angle", "show_text", "show_image", "show_eye"} <= set(whole)
        await jibo.until("session", "ended", 2)
    assert not jibo.of("fault")


async def test_an_idle_session_is_kept_alive(monkeypatch):
    monkeypatch.setattr(driver, "KEEP_ALIVE_SECONDS", 0.05)
    async with on_jibo() as (_, jibo):
        jibo.timers.longest_inactivity, jibo.timers.ping = 2, 0.01
        await jibo.until("command", "GetConfig", 45)
        assert jibo.of("session") == ["started"]


async def test_a_silent_link_is_noticed(monkeypatch):
    monkeypatch.setattr(driver, "KEEP_ALIVE_SECONDS", 0.05)
    async with on_jibo() as (rig, jibo):
        with monkeypatch.context() as patch:
            patch.setattr(link, "ANSWER_SECONDS", 0.2)
            jibo.remote.frozen = True
            await told(rig, "gone silent")
            await told(rig, "starts no session: start him in normal mode")
            assert not rig.robot.body.camera
            jibo.remote.frozen = False
            await joined(rig)


@pytest.mark.parametrize("code", [4001, 4003])
async def test_it_connects_again_after_the_robots_own_closes(code):
    async with on_jibo() as (_, jibo):
        await jibo.remote.end_session(code)
        await jibo.until("session", "started", 2)


async def test_holding_his_head_ends_it_for_good():
    async with on_jibo("Typed.") as (rig, jibo):
        await jibo.hold_head()
        await told(rig, "head was held for 5 seconds, which ends remote control: restart Orbi")
        await rig.turn("Hello.")
        await asyncio.sleep(assembly.RETRY_SECONDS * 30)
    assert jibo.of("session") == ["started", "ended"]
    assert str(rig.of("notice")).count("restart Orbi") == 1


async def test_it_gives_way_to_another_program():
    async with on_jibo() as (rig, jibo):
        other = assembly.Assembly([jibo_body(jibo.address)])
        await jibo.speech.port.close()
        running = asyncio.create_task(other.run())
        await told(rig, "Another program has taken control")
        await until(lambda: other.names)
        await asyncio.sleep(assembly.RETRY_SECONDS * 30)
        assert jibo.of("session") == ["started", "ended", "started"]
        running.cancel()
        await asyncio.wait([running])


async def diagnosis(address):
    with pytest.raises(OrbiError) as error:
        await jibo_body(address).drivers[0](type("Port", (), {"halted": False}))
    return str(error.value)


async def test_closed_ports_are_diagnosed():
    async with EmulatedJibo() as jibo:
        await jibo.remote.port.close()
        assert "speech service answers" in (wrong_mode := await diagnosis(jibo.address))
        assert "normal mode" in wrong_mode
        await jibo.speech.port.close()
        assert "remove his firewall" in await diagnosis(jibo.address)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(OSError(errno.EHOSTUNREACH, "no route"), "cannot be reached"), (TimeoutError(), "firewall")],
)
async def test_what_loopback_cannot_show_is_diagnosed_too(fault, cause, monkeypatch):
    async def fail(*_, **__):
        raise fault

    monkeypatch.setattr(asyncio, "open_connection", fail)
    assert cause in await diagnosis("127.0.0.1")


@pytest.mark.parametrize("address", ["http://jibo", "jibo:8160", "a:1:99999", "a b", "a..b", ""])
def test_a_bad_address_is_refused_at_once(address):
    with pytest.raises(OrbiError, match="not an address for Jibo"):
        jibo_body(address)


async def test_no_address_is_assumed():
    with pytest.raises(OrbiError, match="set JIBO_IP"):
        async with robot(sound=False, body=["jibo"]):
            pass
