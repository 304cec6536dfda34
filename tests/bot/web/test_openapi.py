import asyncio
import json
import sys
from pathlib import Path

from tests.support.front import HOOK_SECRET, KEY, all_runs, serving

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


async def test_schemathesis_finds_no_server_error_and_no_undocumented_answer(tmp_path):
    async with serving(tmp_path / "config") as api:
        # Generated names would only ever meet a 404, so most requests are steered to things that exist.
        (tmp_path / "schemathesis.toml").write_text(f"""
            [dictionaries]
            ids = {{ values = ["{await api.start()}"] }}
            names = {{ values = ["fetch", "note", "bill"] }}
            agents = {{ values = ["helper", "invoice"] }}
            [parameters]
            "path.id" = {{ dictionary = "ids", probability = 0.8 }}
            "path.name" = {{ dictionary = "names", probability = 0.8 }}
            "body.agent" = {{ dictionary = "agents", probability = 0.8 }}
            "query.wait" = 0
            [auth.openapi.apiKey]
            bearer = "{KEY}"
            [auth.openapi.secret]
            bearer = "{HOOK_SECRET}"
        """)
        (tmp_path / "openapi.json").write_text(json.dumps((await api.get("/openapi.json")).body))
        process = await asyncio.create_subprocess_exec(
            Path(sys.executable).with_name("schemathesis"),
            *("run", "openapi.json", "--url", api.url, "--checks", CHECKS, "--phases", "coverage,fuzzing"),
            *("--seed", "1", "--max-examples", "40", "--no-color", "--suppress-health-check", "all"),
            cwd=tmp_path,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        output, _ = await process.communicate()
        print(output.decode())
        assert process.returncode == 0
        assert {row.origin for row in (await all_runs(api.store))[1:]} == {"api", "webhook"}
