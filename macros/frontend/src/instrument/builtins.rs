//! Built-in functions that touch memory or images.

use super::accesses::{is_pure, raw};
use super::{STATE, Writer};
use crate::builtins::{Effect, Query, Transfer};
use crate::model::{AddressSpace, ImageShape, Scalar};
use crate::typed::{Expr, ExprKind, Kind, Type};

/// A call in the making.
struct Call<'e> {
    arguments: &'e [Expr],
    token: usize,
    /// Assignments to temporaries, each followed by a comma.
    setup: String,
    tests: Vec<String>,
    /// The arguments that have been replaced.
    texts: Vec<Option<String>>,
}

impl Writer<'_> {
    pub(super) fn builtin(&mut self, expr: &Expr, name: &str, effect: Effect, arguments: &[Expr]) -> Option<String> {
        let mut call = Call {
            arguments,
            token: self.place_token(expr),
            setup: String::new(),
            tests: Vec::new(),
            texts: vec![None; arguments.len()],
        };
        match effect {
            Effect::OutPointer => self.one_element_each(&mut call, true),
            Effect::Atomic { writes } => self.one_element_each(&mut call, writes),
            Effect::Load(transfer) => self.transfer(&mut call, transfer, false),
            Effect::Store(transfer) => self.transfer(&mut call, transfer, true),
            Effect::ReadImage | Effect::WriteImage => self.pixel(&mut call, effect == Effect::WriteImage)?,
            Effect::AsyncCopy => {
                self.counted(&mut call, 2, (arguments.len() == 5).then_some(3), &[(0, true), (1, false)])
            }
            Effect::WaitEvents => self.counted(&mut call, 0, None, &[(1, false)]),
            // Only a hint, so it is dropped.
            Effect::Prefetch => {
                return Some(format!("((void){}, (void){})", self.value(&arguments[0]), self.value(&arguments[1])));
            }
            Effect::WorkItem(Query::GlobalId) if self.has_barriers => {
                return Some(format!("(clk__global_id({}))", self.value(&arguments[0])));
            }
            Effect::Printf => self.printed_pointers(&mut call),
            Effect::Pure if name == "get_image_width" => {
                return Some(format!("((int){})", self.passed_width(&arguments[0])?));
            }
            _ => return None,
        }
        let mut test = call.tests.join(" && ");
        let has_effects = |(argument, text): (&Expr, &Option<String>)| text.is_none() && !is_pure(argument);
        if !test.is_empty() && arguments.iter().zip(&call.texts).any(has_effects) {
            self.check_now(&mut call.setup, &mut test);
        }
        let texts = arguments.iter().zip(call.texts).map(|(argument, text)| match text {
            Some(text) => text,
            None if test.is_empty() || is_pure(argument) => self.value(argument),
            None => self.evaluate_now(&mut call.setup, argument, &argument.ty),
        });
        let action = format!("{name}({})", texts.collect::<Vec<_>>().join(", "));
        Some(if test.is_empty() {
            format!("(({}{action}))", call.setup)
        } else {
            self.guarded(&call.setup, &test, &action, &expr.ty)
        })
    }

    /// Passes `pointer` as the argument at `position`, if `bytes` there are in bounds.
    fn pass_pointer(
        &mut self,
        call: &mut Call<'_>,
        position: usize,
        pointer: &str,
        bytes: &str,
        align: u64,
        writes: bool,
    ) {
        let argument = &call.arguments[position];
        let (ty, site) = (self.value_type(&argument.ty), self.site(call.token, writes, Some(align)));
        let temporary = self.temporary(&ty);
        call.setup += &format!("{temporary} = {pointer}, ");
        call.tests.push(format!("{ty}_check({STATE}, {site}, {temporary}, 0, {bytes}, {align})"));
        call.texts[position] = Some(raw(&temporary, &self.spell(&argument.ty)));
    }

    fn one_element_each(&mut self, call: &mut Call<'_>, writes: bool) {
        for (position, argument) in call.arguments.iter().enumerate() {
            if let Some(pointee) = argument.ty.pointee() {
                let (pointer, bytes) = (self.value(argument), self.size_of(pointee));
                self.pass_pointer(call, position, &pointer, &bytes, self.unit.align(pointee), writes);
            }
        }
    }

    fn transfer(&mut self, call: &mut Call<'_>, transfer: Transfer, writes: bool) {
        let [.., offset, pointer] = call.arguments else { return };
        let element = pointer.ty.pointee().map_or(1, |pointee| self.unit.align(pointee));
        let bytes = |elements: u8| element * u64::from(elements);
        let ty = self.value_type(&pointer.ty);
        let mut moved = format!(
            "{ty}_add({}, (unsigned long){} * {})",
            self.value(pointer),
            self.index(offset),
            bytes(transfer.stride)
        );
        if transfer.align > 1 {
            moved = format!("{ty}_doubt({moved})");
        }
        let last = call.arguments.len() - 1;
        call.texts[last - 1] = Some("(size_t)0".to_owned());
        self.pass_pointer(call, last, &moved, &bytes(transfer.count).to_string(), bytes(transfer.align), writes);
    }

    /// A call that the whole group must make: on a fault it is made for no elements.
    fn counted(&mut self, call: &mut Call<'_>, count: usize, stride: Option<usize>, pointers: &[(usize, bool)]) {
        let ulong = Type::from(Scalar::Ulong);
        let elements = self.evaluate_now(&mut call.setup, &call.arguments[count], &ulong);
        let step = stride.map(|stride| {
            let step = self.evaluate_now(&mut call.setup, &call.arguments[stride], &ulong);
            call.texts[stride] = Some(format!("(size_t){step}"));
            step
        });
        for &(position, writes) in pointers {
            let argument = &call.arguments[position];
            let Some(pointee) = argument.ty.pointee() else { continue };
            let step = step.as_deref().filter(|_| pointee.space() == AddressSpace::Global).unwrap_or("1");
            let (pointer, bytes) =
                (self.value(argument), format!("clk__span({elements}, {step}, {})", self.size_of(pointee)));
            let align = if pointee.lanes().is_some() { self.unit.align(pointee) } else { 1 };
            self.pass_pointer(call, position, &pointer, &bytes, align, writes);
        }
        let ty = if pointers.len() == 1 { "int" } else { "size_t" };
        call.texts[count] =
            Some(format!("({ty})({elements} && {} ? {elements} : 0)", std::mem::take(&mut call.tests).join(" && ")));
    }

    /// Checks the coordinates, unless a sampler defines what lies outside the image.
    fn pixel(&mut self, call: &mut Call<'_>, writes: bool) -> Option<()> {
        let Kind::Image(image) = call.arguments[0].ty.kind else { return None };
        let (shape, name) = (image.shape?, &*self.unit.variables[call.arguments[0].variable()?].name);
        let is_sampled = !writes && call.arguments.len() == 3;
        let sampler = match &call.arguments[1].kind {
            _ if !is_sampled => None,
            ExprKind::MakeSampler(flags) => Some(flags.filter(|flags| !flags.handles_edges)?),
            ExprKind::Variable(id) => Some(self.unit.variables[*id].sampler.filter(|flags| !flags.handles_edges)?),
            _ => return None,
        };
        let position = 1 + usize::from(is_sampled);
        let given = &call.arguments[position];
        let is_float = is_sampled && given.ty.lanes()?.0.is_float();
        let ty = Type::with_lanes(if is_float { Scalar::Float } else { Scalar::Int }, shape.coordinate_lanes());
        let coordinates = self.evaluate_now(&mut call.setup, given, &ty);

        let extents: &[&str] = match shape {
            ImageShape::Image1d | ImageShape::Image1dBuffer => &["width"],
            ImageShape::Image1dArray => &["width", "array_size"],
            ImageShape::Image2d => &["width", "height"],
            ImageShape::Image2dArray => &["width", "height", "array_size"],
            ImageShape::Image3d => &["width", "height", "depth"],
        };
        let (mut pixels, mut sizes) = (["0", "0", "0"].map(str::to_owned), ["0", "0", "0"].map(str::to_owned));
        // Every sampler clamps an array's layer.
        for (axis, extent) in extents.iter().enumerate().filter(|(_, extent)| !(is_sampled && **extent == "array_size"))
        {
            sizes[axis] =
                self.passed_width(&call.arguments[0]).unwrap_or_else(|| format!("get_image_{extent}({name})"));
            pixels[axis] = if extents.len() == 1 { coordinates.clone() } else { format!("{coordinates}.s{axis}") };
            if is_float {
                let scale = if sampler.is_some_and(|flags| flags.normalized) { &*sizes[axis] } else { "1" };
                pixels[axis] = format!("clk__floor({} * {scale})", pixels[axis]);
            }
        }
        let (site, object) = (self.site(call.token, writes, None), self.object(name, &Scalar::Char.into()));
        call.tests.push(format!("clk__pixel({STATE}, {site}, {object}, {}, {})", pixels.join(", "), sizes.join(", ")));
        call.texts[position] = Some(coordinates);
        Some(())
    }

    /// Strings stay literals. Any other pointer is only printed, so it is passed as its address.
    fn printed_pointers(&mut self, call: &mut Call<'_>) {
        for (argument, text) in call.arguments.iter().zip(&mut call.texts) {
            *text = match (&argument.kind, argument.ty.pointee()) {
                (ExprKind::Decay(array), _) if matches!(array.kind, ExprKind::String(_)) => {
                    Some(self.capture(|writer| writer.expression(array)))
                }
                (_, Some(pointee)) => Some(format!(
                    "({}void *){}_address({})",
                    pointee.space().prefix(),
                    self.value_type(&argument.ty),
                    self.value(argument)
                )),
                _ => None,
            };
        }
    }
}
