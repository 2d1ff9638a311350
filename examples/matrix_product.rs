//! A tiled matrix product: one file gives a `float` and a `double` module, and the program chooses the tile.

use cl_kernels::{Buffer, Device, Global, Local, Queue, cl_kernels};

#[cl_kernels(
    "kernels/examples/matrix_product.cl",
    file("matrix_product.cl", module = single, flags = ["-DREAL=float"]),
    file("matrix_product.cl", module = double, flags = ["-DREAL=double"]),
    constants(TILE: u32 = 16),
)]
mod kernels {}

const SIZE: usize = 50;

fn main() -> cl_kernels::Result<()> {
    let queue = Queue::new(&Device::best()?)?;
    let tile: u32 = if queue.device().max_local_size() >= 256 { 16 } else { 4 };
    let size = Global::new([SIZE, SIZE])?.round_up(Local::new([tile as usize; 2])?);

    // Small whole numbers, so that every sum is exact in either precision.
    let matrix: Vec<f32> = (0..SIZE * SIZE).map(|i| (i % 7) as f32).collect();
    let entry = |i: usize| (0..SIZE).map(|k| matrix[i / SIZE * SIZE + k] * matrix[k * SIZE + i % SIZE]).sum();
    let expected: Vec<f32> = (0..SIZE * SIZE).map(entry).collect();

    let a = Buffer::from_slice(&queue, &matrix)?;
    let mut c = Buffer::zeroed(&queue, a.len())?;
    kernels::single::Multiply::new(&queue).tile(tile).a(&a).b(&a).c(&mut c).size(SIZE as i32).launch(size)?;
    assert_eq!(c.to_vec()?, expected);
    println!("Squared a {SIZE} x {SIZE} matrix of f32 in tiles of {tile}");

    if queue.device().has_fp64() {
        let widen = |values: &[f32]| values.iter().copied().map(f64::from).collect::<Vec<_>>();
        let a = Buffer::from_slice(&queue, &widen(&matrix))?;
        let mut c = Buffer::zeroed(&queue, a.len())?;
        kernels::double::Multiply::new(&queue).tile(tile).a(&a).b(&a).c(&mut c).size(SIZE as i32).launch(size)?;
        assert_eq!(c.to_vec()?, widen(&expected));
        println!("And of f64");
    }
    Ok(())
}
