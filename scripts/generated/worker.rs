//! A child process that judges kernels, so that a crash or a hang costs only one of them.
//!
//! It reads a seed from each line of its input, and answers with lines of tab-separated fields.

use crate::generated::arguments::Arguments;
use crate::generated::judge::judge;
use crate::generated::kernel::Kernel;
use crate::generated::report::Report;
use crate::options::Options;
use cl_kernels::{Device, Queue};
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;
use tempfile::TempDir;

/// The child's side.
pub fn serve(options: &Options) {
    let queue = Queue::new(&Device::best().unwrap()).unwrap();
    for line in std::io::stdin().lines() {
        let kernel = Kernel::new(line.unwrap().parse().unwrap(), options.only);
        let announce = |form, arguments: &Arguments| println!("launch\t{form:?}\t{arguments}");
        // A failure is passed on only with the whole report, so a later crash takes its place.
        let report = judge(&queue, &kernel, options.effort, &announce);
        for (name, count) in &report.counts {
            println!("count\t{name}\t{count}");
        }
        for (kind, details) in &report.failures {
            println!("failure\t{kind}\t{}", details.replace('\n', "\t"));
        }
        println!("done");
    }
}

/// The parent's side.
pub struct Worker {
    child: Child,
    lines: Receiver<String>,
    /// Holds the child's error output, and the drivers' caches, which these kernels would only fill up.
    folder: TempDir,
}

impl Worker {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(std::env::args().skip(1))
            .arg("--worker")
            .envs([("CL_KERNELS_CACHE", "off"), ("CUDA_CACHE_DISABLE", "1")])
            .envs([("POCL_CACHE_DIR", folder.path()), ("TMPDIR", folder.path())])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(folder.path().join("errors")).unwrap())
            .spawn()
            .unwrap();
        let (sender, lines) = channel();
        let output = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines, folder }
    }

    pub fn judge(&mut self, seed: u64, timeout: Duration) -> Report {
        // If the child has died, the end of its output says so below.
        let _ = writeln!(self.child.stdin.as_ref().unwrap(), "{seed}");
        let (mut report, mut doing) = (Report::default(), "before any launch".to_owned());
        let silence = loop {
            let line = match self.lines.recv_timeout(timeout) {
                Ok(line) => line,
                Err(silence) => break silence,
            };
            match line.splitn(3, '\t').collect::<Vec<_>>()[..] {
                ["launch", form, arguments] => doing = format!("{form} form, {arguments}"),
                ["count", name, count] => report.add(name, count.parse().unwrap()),
                ["failure", kind, details] => report.fail(kind, details.replace('\t', "\n")),
                ["done"] => return report,
                _ => {}
            }
        };
        report.add("kernels", 1);
        let (kind, how) = match silence {
            RecvTimeoutError::Timeout => ("hang", format!("silent for {timeout:?}")),
            RecvTimeoutError::Disconnected => ("crash", self.child.wait().unwrap().to_string()),
        };
        let errors = std::fs::read(self.folder.path().join("errors")).unwrap();
        let errors = String::from_utf8_lossy(&errors[errors.len().saturating_sub(400)..]);
        let whose = if doing.starts_with("Unchecked") { " of the source as written" } else { "" };
        report.fail(&format!("{kind}{whose}"), format!("{how}; {doing}\n{}", errors.trim()));
        report
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Either fails only if the child has already ended.
        let _ = (self.child.kill(), self.child.wait());
    }
}
