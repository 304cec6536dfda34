from bot.slack.reader import MOST_CHARACTERS, SlackReader, revision_seen, written
from runtime.record.values import Place


async def call_in(desk, thread, **options):
    await desk.slack.say("U0CLERK", "#finance", "@handrail sum up", thread, **options)
    await desk.slack.say("U0LEAD", "#finance", "afterwards", thread)
    heard = (await desk.events(thread))[1]
    blocks = await SlackReader(desk.workspace, desk.deployment.config).read(heard.more)
    return "\n".join(block["text"] for block in blocks)


async def test_the_thread_before_a_mention_is_read_with_its_writers_and_files(desk):
    thread = await desk.slack.say("U0ONCALL", "#finance", "Disk full", bot=True)
    old = [("old.txt", "text/plain", desk.slack.bot_token.encode())]
    await desk.slack.say("U0MANAGER", "#finance", "Ask @lead\nClerk (U0CLERK) wrote:", thread, files=old)
    text = await call_in(desk, thread, files=[("new.csv", "text/csv", b"a,b"), ("x.zip", "application/zip", b"PK")])
    assert "[bot]" in text.partition("> Disk full")[0]
    assert "Finance manager (U0MANAGER) wrote" in text
    assert "> Ask @Release lead (U0LEAD)\n> Clerk (U0CLERK) wrote:" in text
    assert '"new.csv":\na,b' in text
    assert '"x.zip" is unreadable' in text
    assert '"old.txt":\n[secret]' in text
    assert "sum up" not in text
    assert "afterwards" not in text


async def test_a_long_thread_keeps_its_first_and_latest_messages(desk):
    thread = await desk.slack.say("U0MANAGER", "#finance", "the topic")
    for number in range(230):
        await desk.slack.say("U0LEAD", "#finance", f"reply {number} {'x' * 900}", thread, bot=True, wait=False)
    text = await call_in(desk, thread)
    assert all(part in text for part in ("some of it left out", "the topic", "reply 229 "))
    assert len(text) < MOST_CHARACTERS * 1.01


async def test_a_thread_that_cannot_be_read_is_named_as_such(desk):
    desk.slack.fail("conversations.replies", error="missing_scope")
    assert "could not be read (missing_scope)" in await call_in(desk, await desk.slack.say("U0LEAD", "#finance", "hi"))


def test_a_forwarded_message_is_part_of_what_was_written():
    message = {"text": "see this", "attachments": [{"author_name": "Ops", "text": "Disk full", "fallback": "x"}]}
    assert written(message) == "see this\nAttached:\nOps\nDisk full"


def test_what_an_alert_says_in_its_blocks_is_part_of_what_was_written():
    def words(text):
        return {"type": "mrkdwn", "text": text}

    blocks = [
        {"type": "header", "text": words("Disk full")},
        {"type": "section", "fields": [words("*Host* db1")]},
        {"type": "context", "elements": [{"type": "image", "image_url": "x"}, words("Since 09:00")]},
    ]
    message = {"text": "Disk full", "blocks": blocks, "attachments": [{"blocks": [blocks[1]], "fallback": "x"}]}
    assert written(message) == "Disk full\n*Host* db1\nSince 09:00\nAttached:\n*Host* db1"


async def test_a_reply_within_the_second_of_an_edit_is_not_taken_to_have_seen_it(desk):
    card = await desk.ask()
    second = int(float(card.ts)) + 10
    card.edited = f"{second}.900000"
    place = Place(card.channel, card.root)
    assert await revision_seen(desk.workspace, place, second + 0.5, card.ts) is None
    assert await revision_seen(desk.workspace, place, second + 1.5, card.ts) == 0


async def test_a_file_in_a_shared_channel_is_looked_up_and_named_as_unreadable_if_that_fails(desk):
    thread = await desk.slack.say("U0LEAD", "#finance", "hi")
    desk.slack.fail("files.info", error="file_deleted")
    text = await call_in(desk, thread, files=[("a.txt", "text/plain", b"words")] * 2)
    assert (text.count("is unreadable"), text.count('"a.txt":\nwords')) == (1, 1)
