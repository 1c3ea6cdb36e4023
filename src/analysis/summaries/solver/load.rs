//! Runs the top level of a group of files, which makes its shared objects.

use super::super::lower;
use super::*;

/// Steps that loading may take, beyond so many for each of the top level's own.
const FUEL: u32 = 400_000;
const FUEL_PER_OP: u32 = 60;

#[derive(Default)]
pub struct Loaded {
    pub heap: Heap,
    pub news: Changes,
    pub handed: Set<(Shared, bool)>,
}

pub fn load(cx: &mut Context) -> Loaded {
    let (world, declared) = (cx.world, cx.declared);
    let units = &world.project.groups[cx.group as usize].units;
    let body = |unit| Arc::new(lower::top_level(&world.project.program, declared, &world.variables, unit));
    let bodies: Vec<_> = units.iter().map(|unit| (body(*unit), world.project.may_load_late(*unit))).collect();
    let fuel = FUEL + FUEL_PER_OP * bodies.iter().map(|(body, _)| body.ops.len() as u32).sum::<u32>();
    Solver::solve(cx, Mode::Load, Span { unit: units[0], range: Default::default() }, fuel, |mut solver| {
        let activations: Vec<_> =
            bodies.iter().map(|(body, is_late)| (solver.activate(body.clone(), None), *is_late)).collect();
        solver.fixpoint(|solver| {
            for (activation, is_late) in &activations {
                solver.at_most(if *is_late { When::Later } else { When::Always }, |solver| solver.run(*activation));
            }
        })?;
        (0..solver.nodes.len() as u32).for_each(|node| solver.note_supplies(node));
        Some(Loaded { heap: Heap { nodes: solver.nodes }, news: solver.news, handed: solver.handed })
    })
}
