"""The shapes and sizes that Slack accepts for blocks, views and stream chunks."""

from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

Content = TypeVar("Content")
Chars24 = Annotated[str, Field(min_length=1, max_length=24)]
Chars75 = Annotated[str, Field(min_length=1, max_length=75)]
Chars150 = Annotated[str, Field(min_length=1, max_length=150)]
Chars255 = Annotated[str, Field(min_length=1, max_length=255)]
Chars256 = Annotated[str, Field(min_length=1, max_length=256)]
Chars300 = Annotated[str, Field(min_length=1, max_length=300)]
Chars2000 = Annotated[str, Field(min_length=1, max_length=2000)]
Chars3000 = Annotated[str, Field(min_length=1, max_length=3000)]
Filled = Annotated[str, Field(min_length=1)]
TaskStatus = Literal["pending", "in_progress", "complete", "error"]
BY_TYPE = Field(discriminator="type")


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class Plain(Shape, Generic[Content]):
    type: Literal["plain_text"]
    text: Content
    emoji: bool = True


class Mrkdwn(Shape, Generic[Content]):
    type: Literal["mrkdwn"]
    text: Content
    verbatim: bool = False


Text75 = Annotated[Plain[Chars75] | Mrkdwn[Chars75], BY_TYPE]
Text300 = Annotated[Plain[Chars300] | Mrkdwn[Chars300], BY_TYPE]
Text2000 = Annotated[Plain[Chars2000] | Mrkdwn[Chars2000], BY_TYPE]
Text3000 = Annotated[Plain[Chars3000] | Mrkdwn[Chars3000], BY_TYPE]


class Styled(Shape):
    style: dict[Literal["bold", "italic", "strike", "code", "underline", "highlight", "unlink"], bool] = {}


class Words(Styled):
    type: Literal["text"]
    text: Filled


class Link(Styled):
    type: Literal["link"]
    url: Filled
    text: str = ""
    unsafe: bool = False


class UserMention(Styled):
    type: Literal["user"]
    user_id: Annotated[str, Field(pattern=r"^[UW][A-Z0-9]+$")]


class GroupMention(Styled):
    type: Literal["usergroup"]
    usergroup_id: Annotated[str, Field(pattern=r"^S[A-Z0-9]+$")]


class ChannelMention(Styled):
    type: Literal["channel"]
    channel_id: Annotated[str, Field(pattern=r"^[CDG][A-Z0-9]+$")]


class Broadcast(Styled):
    type: Literal["broadcast"]
    range: Literal["here", "channel", "everyone"]


class Emoji(Styled):
    type: Literal["emoji"]
    name: Filled
    unicode: str = ""


class Date(Styled):
    type: Literal["date"]
    timestamp: int
    format: Filled
    url: str = ""
    fallback: str = ""


Inline = Annotated[Words | Link | UserMention | GroupMention | ChannelMention | Broadcast | Emoji | Date, BY_TYPE]


class RichSection(Shape):
    type: Literal["rich_text_section"]
    elements: list[Inline]


class RichQuote(Shape):
    type: Literal["rich_text_quote"]
    elements: list[Inline]
    border: int = 0


class RichCode(Shape):
    type: Literal["rich_text_preformatted"]
    elements: list[Annotated[Words | Link, BY_TYPE]]
    border: int = 0
    language: str = ""


class RichList(Shape):
    type: Literal["rich_text_list"]
    style: Literal["bullet", "ordered"]
    elements: list[RichSection]
    indent: int = Field(0, ge=0, le=8)
    offset: int = 0
    border: int = 0


class Confirm(Shape):
    title: Plain[Annotated[str, Field(min_length=1, max_length=100)]]
    text: Text300
    confirm: Plain[Annotated[str, Field(min_length=1, max_length=30)]]
    deny: Plain[Annotated[str, Field(min_length=1, max_length=30)]]
    style: Literal["primary", "danger"] | None = None


class Control(Shape):
    action_id: Chars255 | None = None


class Button(Control):
    type: Literal["button"]
    text: Plain[Chars75]
    value: Chars2000 | None = None
    url: Chars3000 | None = None
    style: Literal["primary", "danger"] | None = None
    confirm: Confirm | None = None
    accessibility_label: Chars75 | None = None


class Picture(Shape):
    type: Literal["image"]
    image_url: Chars3000
    alt_text: Chars2000


class Entry(Control):
    placeholder: Plain[Chars150] | None = None
    focus_on_load: bool = False


class TextInput(Entry):
    type: Literal["plain_text_input"]
    initial_value: Annotated[str, Field(max_length=3000)] = ""
    multiline: bool = False
    min_length: int = Field(0, ge=0, le=3000)
    max_length: int = Field(3000, ge=1, le=3000)


Numeral = Annotated[str, Field(pattern=r"^-?[0-9]*\.?[0-9]+$")]


class NumberInput(Entry):
    type: Literal["number_input"]
    is_decimal_allowed: bool
    initial_value: Numeral | None = None
    min_value: Numeral | None = None
    max_value: Numeral | None = None


class Option(Shape, Generic[Content]):
    text: Content
    value: Chars150
    description: Content | None = None


class Choice(Control):
    focus_on_load: bool = False
    confirm: Confirm | None = None

    @model_validator(mode="after")
    def _starts_on_an_option(self) -> Self:
        given = vars(self)
        for initial in given.get("initial_options") or [given.get("initial_option")]:
            if initial is not None and initial not in given["options"]:
                raise ValueError("an initial option must exactly match one of the options")
        return self


class Select(Choice):
    type: Literal["static_select"]
    options: list[Option[Plain[Chars75]]] = Field(min_length=1, max_length=100)
    initial_option: Option[Plain[Chars75]] | None = None
    placeholder: Plain[Chars150] | None = None


class Radios(Choice):
    type: Literal["radio_buttons"]
    options: list[Option[Text75]] = Field(min_length=1, max_length=10)
    initial_option: Option[Text75] | None = None


class Checkboxes(Choice):
    type: Literal["checkboxes"]
    options: list[Option[Text75]] = Field(min_length=1, max_length=10)
    initial_options: Annotated[list[Option[Text75]], Field(min_length=1)] | None = None


class Block(Shape):
    block_id: Chars255 | None = None


class Section(Block):
    type: Literal["section"]
    text: Text3000 | None = None
    fields: Annotated[list[Text2000], Field(min_length=1, max_length=10)] | None = None
    accessory: Annotated[Button | Picture, BY_TYPE] | None = None
    expand: bool = False

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.text is None and self.fields is None:
            raise ValueError("a section needs text or fields")
        return self


class Header(Block):
    type: Literal["header"]
    text: Plain[Chars150]


class Divider(Block):
    type: Literal["divider"]


class Context(Block):
    type: Literal["context"]
    elements: list[Annotated[Plain[Chars3000] | Mrkdwn[Chars3000] | Picture, BY_TYPE]] = Field(
        min_length=1, max_length=10
    )


class Actions(Block):
    type: Literal["actions"]
    elements: list[Button] = Field(min_length=1, max_length=25)


class Image(Block, Picture):
    title: Plain[Chars2000] | None = None


class RichText(Block):
    type: Literal["rich_text"]
    elements: list[Annotated[RichSection | RichQuote | RichCode | RichList, BY_TYPE]] = Field(min_length=1)


class Input(Block):
    type: Literal["input"]
    label: Plain[Chars2000]
    element: Annotated[TextInput | NumberInput | Select | Radios | Checkboxes, BY_TYPE]
    hint: Plain[Chars2000] | None = None
    optional: bool = False
    dispatch_action: bool = False


class Markdown(Block):
    type: Literal["markdown"]
    text: Filled


class RawCell(Shape):
    type: Literal["raw_text"]
    text: Filled


class Table(Block):
    type: Literal["table"]
    rows: list[Annotated[list[Annotated[RawCell | RichText, BY_TYPE]], Field(min_length=1, max_length=20)]] = Field(
        min_length=1, max_length=100
    )
    column_settings: list[dict[str, Any] | None] = Field([], max_length=20)


class TaskCard(Block):
    type: Literal["task_card"] = "task_card"
    task_id: Filled
    title: Filled
    status: TaskStatus
    details: RichText | None = None
    output: RichText | None = None
    sources: list[dict[str, Any]] = []


class Plan(Block):
    type: Literal["plan"]
    title: Filled
    tasks: list[TaskCard] = []


class ContextActions(Block):
    type: Literal["context_actions"]
    elements: list[dict[str, Any]] = Field(min_length=1, max_length=5)


Anywhere = Section | Header | Divider | Context | Actions | Image | RichText | Input
MessageBlock = Annotated[Anywhere | Markdown | Table | TaskCard | Plan | ContextActions, BY_TYPE]


class MessageBlocks(Shape):
    blocks: list[MessageBlock] = Field(max_length=50)


class Surface(Shape):
    blocks: list[Annotated[Anywhere, BY_TYPE]] = Field(max_length=100)
    callback_id: str = Field("", max_length=255)
    external_id: str = Field("", max_length=255)
    private_metadata: str = Field("", max_length=3000)


class Home(Surface):
    type: Literal["home"]


class Modal(Surface):
    type: Literal["modal"]
    title: Plain[Chars24]
    submit: Plain[Chars24] | None = None
    close: Plain[Chars24] | None = None
    clear_on_close: bool = False
    notify_on_close: bool = False

    @model_validator(mode="after")
    def _can_be_submitted(self) -> Self:
        if self.submit is None and any(isinstance(block, Input) for block in self.blocks):
            raise ValueError("a modal with an input needs submit")
        return self


class TextChunk(Shape):
    type: Literal["markdown_text"]
    text: str


class PlanChunk(Shape):
    type: Literal["plan_update"]
    title: Chars256


class TaskChunk(Shape):
    type: Literal["task_update"]
    id: Chars256
    title: Chars256
    status: TaskStatus
    details: str = Field("", max_length=256)
    output: str = Field("", max_length=256)
    sources: list[dict[str, Any]] = []
    hide_title: bool = False
    icon: dict[str, Any] | None = None


class BlocksChunk(MessageBlocks):
    type: Literal["blocks"]


class Chunks(Shape):
    chunks: list[Annotated[TextChunk | PlanChunk | TaskChunk | BlocksChunk, BY_TYPE]]
