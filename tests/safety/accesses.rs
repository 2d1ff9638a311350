//! Each kind of access faults where it should, and its in-bounds twin does what the source does.

use crate::harness::{Form, Launch, Loaded};
use cl_kernels::Error;
use cl_kernels_frontend::Job;

const PATH: &str = "kernels/tests/safety/accesses.cl";
const SOURCE: &str = include_str!("../../kernels/tests/safety/accesses.cl");

fn launch(i: &str) -> Launch {
    let numbers: Vec<u8> = (0..16_i32).flat_map(i32::to_ne_bytes).collect();
    let i = i.parse::<i32>().unwrap().to_ne_bytes().to_vec();
    Launch { arguments: vec![numbers.clone(), numbers.clone(), numbers, i], global: [4, 1, 1], local: Some([4, 1, 1]) }
}

#[test]
fn each_kind_of_access_is_checked() {
    // The source is embedded and saved again, so that this test can run where there is no checkout.
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(PATH);
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(file, SOURCE).unwrap();
    let (mut loaded, queue) = (Loaded::new(&Job::new(folder.path(), PATH)), crate::queue());

    let comments = SOURCE.lines().zip(1..).filter_map(|(text, line)| Some((text.split_once(" // ")?.1, line)));
    let cases: Vec<_> = comments.collect();
    assert_eq!(cases.len(), loaded.program.kernels.len());
    // Each form is a build, so a twin runs the one that its fault needs, which has the checks in question.
    loaded.keep_checks(|kernel| launch(cases[kernel].0.split(' ').nth(1).unwrap()));
    for (index, (kernel, (comment, line))) in loaded.program.kernels.iter().zip(cases).enumerate() {
        let [good, bad, fault] = comment.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("line {line}") };
        assert_eq!(kernel.unsafe_because, None, "{}", kernel.name);
        // SAFETY: the unchecked form runs only after the safe one has found no fault.
        let run = |i, form| unsafe { loaded.run(&queue, index, &launch(i), form) };

        let outcome = run(bad, Form::Safe);
        let Err(Error::Fault { message, .. }) = outcome else { panic!("`{}` gave {outcome:?}", kernel.name) };
        assert!(message.starts_with(&format!("kernel `{}` {fault}", kernel.name)), "{message}");
        assert!(message.contains(&format!("({PATH}:{line}:")), "{message} is not at line {line}");

        let checked = run(good, Form::Safe).unwrap();
        assert_ne!(checked[0], launch(good).arguments[0], "`{}` did nothing", kernel.name);
        assert_eq!(checked, run(good, Form::Unchecked).unwrap(), "{}", kernel.name);
    }
}
