use crate::support::{assert_error, child, is_child, pass};
use cl_kernels::*;

#[test]
fn everything_can_cross_threads() {
    fn crosses<T: Send + Sync>() {}
    crosses::<(Device, Queue, Buffer<f32>, Slice<f32>, SliceMut<f32>, Image2d<f32>, Sampler)>();
    crosses::<(Event, Transfer<Vec<u8>>, Pinned<u8>, Mapped<u8>, MappedMut<u8>, Error)>();
}

#[test]
fn devices_describe_themselves() -> Result<()> {
    let best = Device::best()?;
    assert!(Device::all()?.contains(&best));
    let theirs = best.to_opencl3();
    assert_eq!(best.name(), theirs.name().unwrap().trim());
    assert_eq!(best.local_memory(), theirs.local_mem_size().unwrap());
    assert_eq!(best.has_images(), theirs.image_support().unwrap());
    assert!(best.to_string().contains(&format!("{} MiB", best.memory() >> 20)));
    Ok(())
}

#[test]
fn the_variable_chooses_a_device_or_lists_them() -> Result<()> {
    if is_child() {
        println!("chose {:?}", Device::best().map(|device| device.name().to_owned()));
        return Ok(());
    }
    let choose = |wanted: &str| {
        pass(child("devices::the_variable_chooses_a_device_or_lists_them").env("CL_KERNELS_DEVICE", wanted))
    };
    let first = &Device::all()?[0];
    for wanted in ["0", &first.name()[1..].to_uppercase()] {
        assert!(choose(wanted).contains(&format!("chose Ok({:?})", first.name())), "{wanted}");
    }
    for wanted in ["99", "abacus"] {
        let printed = choose(wanted);
        assert!(printed.contains(&format!("CL_KERNELS_DEVICE={wanted} matches no device")), "{printed}");
        assert!(printed.contains(&format!("0: {}", first.name())), "{printed}");
    }
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_driver_the_error_says_what_to_install() {
    if is_child() {
        return assert_error(Device::best(), &["no OpenCL driver is installed", "pocl-opencl-icd"]);
    }
    let empty = tempfile::tempdir().unwrap();
    pass(
        child("devices::with_no_driver_the_error_says_what_to_install")
            .env("OCL_ICD_VENDORS", empty.path())
            .env_remove("OCL_ICD_FILENAMES")
            .env_remove("OPENCL_DYLIB_PATH"),
    );
}

#[test]
fn a_library_that_cannot_be_loaded_is_not_replaced_by_the_systems() {
    if is_child() {
        return assert_error(Device::best(), &["OPENCL_DYLIB_PATH=/no/such/library;nor-this could not be loaded"]);
    }
    let mut child = child("devices::a_library_that_cannot_be_loaded_is_not_replaced_by_the_systems");
    pass(child.env("OPENCL_DYLIB_PATH", "/no/such/library;nor-this"));
}

#[test]
fn work_arounds_for_other_drivers_change_no_result() {
    for (quirks, test) in [
        ("misplaces_image_copies", "images::plain_shapes_upload_download_and_copy"),
        ("truncates_image_arrays", "image_kernels::kernels_read_every_shape"),
        ("races_on_sub_buffers,confuses_mappings", "queues::random_work_on_two_queues_agrees_with_vectors"),
        ("races_on_sub_buffers", "slices::a_buffer_is_launched_on_more_slices_than_it_keeps"),
        ("races_on_sub_buffers,misplaces_early_sub_buffers", "slices::nested_slices_outlive_each_other_in_any_order"),
        ("has_stale_global_ids", "launches::every_work_item_of_an_awkward_size_runs_once"),
        ("drops_loop_exits", "launches::every_work_item_of_an_awkward_size_runs_once"),
        ("chooses_groups_slowly", "launches::every_work_item_of_an_awkward_size_runs_once"),
        ("truncates_ids", "limits::ids_past_32_bits_are_right_or_refused"),
    ] {
        pass(child(test).env("CL_KERNELS_QUIRKS", quirks));
    }
}
