"""Data that is read from disk, or that passes through it."""

import re

from voxeval.audit.code.hints import names_copies, parts_in
from voxeval.audit.code.library.call import Call, handles
from voxeval.audit.code.values import DataFacts, Mark, Rows, Unit, Value, collected, literal, merge, sequence

READ = "read from a file"
_LONGEST_NAME = 100
_AUDIO_LIBRARIES = re.compile(r"librosa|torchaudio|soundfile|^sf\.|wavfile|^wav\.|AudioSegment")


def _file_name(value: Value | None) -> str:
    """Files are matched by their last name, since folders are seldom spelled the same way twice."""
    name = re.split(r"[/\\]", value.text)[-1] if value else ""
    return name.removesuffix(".npy").removesuffix(".npz")  # numpy adds these by itself


@handles("join Path")
def _join(call: Call) -> Value | None:
    if call.receiver or not any(each.text for each in call.arguments):
        return None
    return Value(call.facts, constant="/".join(each.text[-_LONGEST_NAME:] or "{}" for each in call.arguments))


@handles("open File writer DictWriter")
def _open(call: Call) -> Value:
    return Value(call.subject.facts, constant=call.subject.text) if call.subject.text else Value(call.facts)


@handles("write writelines")
def _write_predictions(call: Call) -> None:
    if call.receiver and call.receiver.text and call.facts.role:
        call.ledger.written[_file_name(call.receiver)] = Value(collected(call.facts))


def stored_in(call: Call) -> DataFacts:
    """Return what was written to the files that the call names."""
    names = [_file_name(value) for value in call.operands if value.text]
    return merge(call.ledger.written[name].facts for name in names if name in call.ledger.written)


@handles("load read from_wav from_file from_mp3")
def _read_audio(call: Call) -> Value | None:
    if not _AUDIO_LIBRARIES.search(call.path):
        return None
    clip = Value(call.subject.facts.without("distinct")._replace(unit="clip", labels="", role=""))
    clip.facts = _as_a_copy(clip.facts, call)
    offset = call.argument(None, "offset", "frame_offset", "start")
    if offset and offset.facts.marked("counted"):
        clip.facts = clip.facts.adding(Mark("segment", call.step))
    if "AudioSegment" in call.path:
        return clip
    return sequence([Value(), clip] if "wav" in call.path else [clip, Value()])


@handles("imread load_img")
def _read_picture(call: Call) -> Value:
    return Value(_as_a_copy(call.facts, call))


def _as_a_copy(clip: DataFacts, call: Call) -> DataFacts:
    path = call.subject.text
    is_copy = names_copies(path) and not parts_in(path)
    return clip.adding(Mark("altered", call.step.with_note("by the name of the folder"))) if is_copy else clip


@handles("listdir glob iglob rglob walk scandir iterdir find_files list_files")
def _list_files(call: Call) -> Value:
    rows = call.facts.rows or frozenset({Rows("all")})
    return Value(
        as_named(DataFacts(rows, unit="table"), call.subject, call).through(
            call.step.with_note("files are listed")
        )
    )


def _folder(path: str) -> str:
    """Return the innermost folder whose name is known."""
    names = [name for name in re.split(r"[/\\]", path) if re.fullmatch(r"[\w -]+", name)]
    return f"{names[-1]}/" if names else ""


def as_named(facts: DataFacts, path: Value, call: Call) -> DataFacts:
    """Note the path, and any copies or segments that were written there, or that its name speaks of."""
    facts = facts.adding(Mark("origin", call.step.with_note(path.text)))
    if path.facts.unit == "clip":
        return facts
    call.ledger.read.setdefault(folder := _folder(path.text), Value())
    if clips := call.ledger.written.get(folder):
        facts = facts.adding(*clips.facts.marked("augmented"), *clips.facts.marked("segment"))
    if not names_copies(path.text):
        return facts
    step = call.step.with_note("by the name of the file or folder")
    parts = parts_in(path.text)
    if parts and "train" not in parts:
        return call.ledger.changed(facts, step)
    return facts if parts else facts.adding(Mark("augmented", step))


@handles("specshow imshow specgram pcolormesh")
def _draw(call: Call) -> None:
    call.ledger.drawn = call.facts


@handles("write write_wav save export savefig imsave imwrite")
def _write_clip(call: Call) -> None:
    """The path of an altered clip, or of its picture, stands for that clip from then on."""
    facts = call.ledger.drawn if call.name == "savefig" else call.facts
    is_audio = call.name == "export" or _AUDIO_LIBRARIES.search(call.path)
    # Outside a loop, a picture is only an illustration.
    is_picture = call.name != "write" and facts.unit == "clip" and call.ledger.loops
    if not (is_audio or is_picture):
        return
    call.ledger.cuts_on_disk += facts.marked("segment")
    if call.arguments and (facts.marked("altered") or facts.marked("segment")):
        path = call.arguments[0]
        path.facts = path.facts.adding(*facts.marked("altered"))
        if (folder := _folder(path.text)) and facts.is_whole and not parts_in(path.text):
            call.ledger.written[folder] = Value(collected(facts))


@handles("read_csv read_pickle read_excel read_parquet read_json read_table read_hdf read_feather")
@handles("load loadtxt genfromtxt loadmat load_dataset")
def _read(call: Call) -> Value:
    name = _file_name(call.subject)
    step = call.step.with_note(READ)
    if name in call.ledger.written:
        return call.ledger.written[name].changed(lambda facts: facts.through(step))
    if name in call.ledger.read and call.ledger.read[name].constant == call.subject.text:
        return Value(call.ledger.read[name].facts)
    origin = call.subject.facts
    unit: Unit = "clip" if origin.unit == "clip" else "table"
    data = Value(DataFacts(origin.rows or frozenset({Rows("all")}), unit=unit, trail=(step,)))
    data = call.ledger.hinted(name, Value(as_named(data.facts, call.subject, call)))
    if name and "{}" not in name:
        call.ledger.read[name] = Value(data.facts, constant=call.subject.text)
    return data


@handles("to_csv to_pickle to_parquet to_excel to_json")
@handles("save savetxt savez savez_compressed dump writerow writerows")
def _write(call: Call) -> Value:
    operands = call.operands
    target = next((value for value in operands[:2] if value.text), literal(""))
    data = next((value for value in operands if value is not target), Value())
    name = _file_name(target)
    if call.name.startswith("savez"):
        data = Value(call.facts, entries=dict(call.keywords))
    elif call.name.startswith("writerow"):
        data = Value(collected(merge([call.ledger.written.get(name, data).facts, data.facts])))
    if name.strip("{}"):
        step = call.step.with_note("written to a file")
        call.ledger.written[name] = data.changed(lambda facts: facts.through(step))
    return Value()
