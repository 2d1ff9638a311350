use crate::kernels::NameLanes;
use crate::support::queue;
use cl_kernels::*;
use std::collections::HashSet;
use std::hash::Hash;

#[test]
fn vectors_have_opencls_layout() {
    assert_eq!((size_of::<Float3>(), align_of::<Float3>()), (16, 16));
    assert_eq!((size_of::<Char2>(), align_of::<Double16>(), size_of::<Half3>()), (2, 128, 8));
    let with_spare_lane: Uchar3 = bytemuck::cast([1_u8, 2, 3, 99]);
    assert_eq!(with_spare_lane, Uchar3::from([1, 2, 3]));
    assert_eq!(format!("{with_spare_lane:?}"), "Uchar3([1, 2, 3])");
}

#[test]
fn lanes_have_the_names_that_kernels_give_them() -> Result<()> {
    let queue = queue();
    let (four, mut named) = (Float4::new([1.0, 2.0, 3.0, 4.0]), Buffer::zeroed(&queue, 1)?);
    NameLanes::new(&queue).four(four).named(&mut named).launch(global![1])?;
    let three = named.to_vec()?[0];
    assert_eq!([three.x(), three.y(), three.z()], [four.w(), four.z(), four.x() + 10.0 * four.y()]);
    const TWO: Long2 = Long2::new([5, 6]);
    assert_eq!(const { [TWO.x(), TWO.y()] }, [5, 6]);
    Ok(())
}

#[cfg(feature = "mint")]
#[test]
fn vectors_convert_to_and_from_mint() -> Result<()> {
    let queue = queue();
    let (four, mut named) = (mint::Vector4 { x: 1.0, y: 2.0, z: 3.0, w: 4.0 }, Buffer::zeroed(&queue, 1)?);
    NameLanes::new(&queue).four(four.into()).named(&mut named).launch(global![1])?;
    let three: <Float3 as mint::IntoMint>::MintType = named.to_vec()?[0].into();
    assert_eq!(three, mint::Vector3 { x: 4.0, y: 3.0, z: 21.0 });
    let point = mint::Point2 { x: -1, y: 2 };
    assert_eq!((Int2::from(point).to_array(), mint::Point2::from(Int2::from(point))), ([-1, 2], point));
    Ok(())
}

#[test]
fn sizes_give_back_what_they_were_made_from() {
    let global = global![8, 4].local(local![2, 1]).offset(Offset::new([0, 3]));
    assert_eq!((global.size(), global.local_size(), global.first_id()), ([8, 4], Some([2, 1]), [0, 3]));
    assert_eq!((global![8].local_size(), global![8].first_id()), (None, [0]));
    assert_eq!((Offset::new([7]).first_id(), LocalMem::elements(5).count()), ([7], 5));
    assert_eq!((Rect::at([1, 2], 3).origin(), Rect::at([1, 2], 3).row_len()), ([1, 2], 3));
}

#[test]
fn a_kernel_prints_its_name() {
    assert_eq!(format!("{:?}", NameLanes::new(&queue()).four(Float4::default())), "NameLanes { .. }");
}

#[test]
fn values_are_keys() {
    #[track_caller]
    fn check<T: Eq + Hash>(one: T, same: T, other: T) {
        let set = HashSet::from([one]);
        assert!(set.contains(&same) && !set.contains(&other));
    }
    check(Uchar3::new([1, 2, 3]), bytemuck::cast([1_u8, 2, 3, 99]), Uchar3::new([1, 2, 4]));
    check(global![4], global![4], global![4].local(local![2]));
    check(LocalMem::elements(1), LocalMem::elements(1), LocalMem::elements(2));
    check(Rect::at([0, 0], 1), Rect::at([0, 0], 1), Rect::at([0, 0], 2));
    let sampling = |filter| (Coordinates::Pixels, Addressing::Repeat, filter);
    check(sampling(Filter::Linear), sampling(Filter::Linear), sampling(Filter::Nearest));
    let (first, second) = (queue(), queue());
    check((first.device(), 1), (second.device(), 1), (first.device(), 2));
    check(first.clone(), first, second);
    assert_eq!(Global::new([0]), Global::new([0]));
    assert_ne!(Global::new([0, 1]), Global::new([1, 0]));
}
