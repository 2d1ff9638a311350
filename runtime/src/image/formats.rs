//! What a device lets kernels do with a pixel format.

use super::Format;
use cl3::memory::{CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE};
use cl3::types::cl_image_format;

/// What kernels can do with an image besides reading it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Support {
    pub write: bool,
    /// One kernel can both read and write it.
    pub read_write: bool,
}

impl Support {
    /// `listed` gives the device's formats for some flags, for one shape of image. A device that cannot
    /// write that shape lists formats only for reading.
    pub fn of(format: &Format, listed: impl Fn(u64) -> Vec<cl_image_format>) -> Option<Self> {
        let is_ours = |known: &cl_image_format| {
            (known.image_channel_order, known.image_channel_data_type) == (format.order, format.channel_type)
        };
        if !listed(CL_MEM_READ_WRITE).iter().any(is_ours) {
            return listed(CL_MEM_READ_ONLY).iter().any(is_ours).then_some(Self { write: false, read_write: false });
        }
        // A driver from before OpenCL 2.0 has no such list, and its compiler decides.
        let both = listed(CL_MEM_KERNEL_READ_AND_WRITE);
        Some(Self { write: true, read_write: both.is_empty() || both.iter().any(is_ours) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_is_good_for_what_the_device_lists_it_for() {
        let format = Format { order: 1, channel_type: 2, suffix: "f", name: "ours" };
        let support = |read_only: &[u32], read_write: &[u32], in_one_kernel: &[u32]| {
            let support = Support::of(&format, |flags| {
                let orders = match flags {
                    CL_MEM_READ_ONLY => read_only,
                    CL_MEM_READ_WRITE => read_write,
                    _ => in_one_kernel,
                };
                orders
                    .iter()
                    .map(|&order| cl_image_format { image_channel_order: order, image_channel_data_type: 2 })
                    .collect()
            });
            support.map(|support| (support.write, support.read_write))
        };
        assert_eq!(support(&[1], &[1], &[1]), Some((true, true)));
        assert_eq!(support(&[1], &[1], &[9]), Some((true, false)));
        assert_eq!(support(&[1], &[], &[]), Some((false, false)));
        assert_eq!(support(&[9], &[9], &[9]), None);
    }
}
