//! Directed graphs, each given as the list of its nodes' edges.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use petgraph::graph::{DiGraph, NodeIndex};

/// The strongly connected components of a graph, each after those that it leads to.
pub fn components(edges: &[Vec<u32>]) -> Vec<Vec<u32>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(edges.len(), 0);
    edges.iter().for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges((0..).zip(edges).flat_map(|(from, all)| all.iter().map(move |to| (from, *to))));
    let numbers = |component: Vec<NodeIndex>| component.into_iter().map(|node| node.index() as u32).collect();
    petgraph::algo::kosaraju_scc(&graph).into_iter().map(numbers).collect()
}

/// For each node of a graph, those that it leads to, itself included.
pub fn reaches(edges: &[Vec<u32>]) -> Vec<Arc<FixedBitSet>> {
    let mut all = vec![Arc::<FixedBitSet>::default(); edges.len()];
    for component in components(edges) {
        let mut reach = FixedBitSet::with_capacity(edges.len());
        for &node in &component {
            reach.insert(node as usize);
            edges[node as usize].iter().for_each(|next| reach.union_with(&all[*next as usize]));
        }
        let reach = Arc::new(reach);
        component.into_iter().for_each(|node| all[node as usize] = reach.clone());
    }
    all
}
