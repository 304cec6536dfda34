from bot import example_config


def test_init_writes_a_folder_that_passes_check(handrail):
    assert "handrail doctor --config 'my team/bot'" in handrail("init", "--config", "my team/bot").stdout
    result = handrail("check", "--offline", "--config", "my team/bot")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "0 errors, 0 warnings.")


def test_init_names_every_variable_that_the_folder_needs(handrail, tmp_path):
    handrail("init")
    *unset, advice = handrail("doctor").stderr.splitlines()
    assert [line.split("$")[1].split()[0] for line in unset] == ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"]
    assert "`handrail demo` needs none" in advice
    assert "\nANTHROPIC_API_KEY=\n" in (tmp_path / "config/.env").read_text()
    assert (tmp_path / "config/.env").stat().st_mode & 0o077 == 0


def test_each_folder_gets_keys_of_its_own(handrail, tmp_path):
    handrail("init", "--config", "one"), handrail("init", "--config", "two")
    assert (tmp_path / "one/.env").read_text() != (tmp_path / "two/.env").read_text()


def test_init_overwrites_nothing(handrail, tmp_path):
    assert handrail("init", files={".env": "MINE=1"}).exit_code == 0
    result = handrail("init", files={"settings.yaml": "mine"})
    assert (result.exit_code, "nothing was written" in result.stderr) == (1, True)
    assert [(tmp_path / "config" / name).read_text() for name in (".env", "settings.yaml")] == ["MINE=1", "mine"]


def test_a_file_in_the_way_is_named(handrail, tmp_path):
    (tmp_path / "config").touch()
    assert handrail("init").stderr == "config cannot be written: Not a directory\n"


def test_secrets_and_databases_in_a_checkout_are_not_copied(tmp_path, monkeypatch):
    (used := tmp_path / "used").mkdir()
    for name in ("settings.yaml", ".env", "handrail.db", "handrail.db-wal"):
        (used / name).touch()
    monkeypatch.setattr(example_config, "example_folder", lambda: used)
    example_config.copy_example(tmp_path / "new")
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["settings.yaml"]
