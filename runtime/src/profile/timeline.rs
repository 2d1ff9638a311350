//! The profile's timeline, in Chrome's trace format.

use super::{Form, MOST_ENTRIES, Profile, Track, Work};
use std::collections::BTreeSet;
use std::io::{Result, Write};
use std::time::Duration;

impl Profile {
    pub fn write_timeline(&self, file: &mut impl Write) -> Result<()> {
        let entries = self.entries.as_deref().unwrap_or_default();
        let title = match entries.len() {
            MOST_ENTRIES => format!("cl-kernels, the first {MOST_ENTRIES} commands"),
            _ => "cl-kernels".to_owned(),
        };
        write!(file, r#"{{"traceEvents":[{{"ph":"M","name":"process_name","pid":1,"args":{{"name":"{title}"}}}}"#)?;
        for track in BTreeSet::from_iter(entries.iter().map(|entry| entry.0)) {
            let (id, name) = (self.track_id(track), quoted(&self.track_name(track)));
            write!(
                file,
                ",\n{{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":{id},\"args\":{{\"name\":{name}}}}}"
            )?;
        }
        for (track, work, interval) in entries {
            let (category, name, details) = match work {
                Work::Build(form) => ("build", quoted(&form.kernel.name), details(form)),
                Work::Launch(form) | Work::Tail(form) => ("kernel", quoted(&form.kernel.name), details(form)),
                Work::Transfer(kind, bytes) => ("transfer", quoted(kind.name()), format!("\"bytes\":{bytes}")),
            };
            let (id, start, length) = (self.track_id(*track), micros(interval.start), micros(interval.length));
            write!(file, ",\n{{\"ph\":\"X\",\"cat\":\"{category}\",\"name\":{name},\"pid\":1,\"tid\":{id},")?;
            write!(file, "\"ts\":{start},\"dur\":{length},\"args\":{{{details}}}}}")?;
        }
        writeln!(file, "]}}")?;
        file.flush()
    }

    fn track_id(&self, track: Track) -> usize {
        match track {
            Track::Queue(number) => 1 + number,
            Track::Thread(number) => 1 + self.queues.len() + number,
        }
    }

    fn track_name(&self, track: Track) -> String {
        match track {
            Track::Queue(number) => format!("queue {} on {}", number + 1, self.queues[number]),
            Track::Thread(number) => format!("builds on thread {}", number + 1),
        }
    }
}

fn details(form: &Form) -> String {
    let checks = form.guarded.as_ref().map_or("null".to_owned(), |lines| lines.len().to_string());
    format!("\"file\":{},\"lines with checks\":{checks}", quoted(&form.kernel.file))
}

fn micros(length: Duration) -> String {
    format!("{}.{:03}", length.as_micros(), length.subsec_nanos() % 1000)
}

/// A JSON string. A JSON crate would lengthen every user's build for this alone.
fn quoted(text: &str) -> String {
    let escape = |letter| match letter {
        '"' | '\\' | ..' ' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

#[test]
fn a_name_stays_text() {
    assert_eq!(quoted("é\"},\\\n"), r#""é\u0022},\u005c\u000a""#);
}
