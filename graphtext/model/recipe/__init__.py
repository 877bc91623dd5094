"""Recipes: read, extended, overridden, and validated against the parts' constructors."""

from graphtext.model.recipe.book import Cookbook, architecture_in, bundled_recipes, dataset_named
from graphtext.model.recipe.problems import RecipeError
from graphtext.model.recipe.schema import Architecture, BranchPlan, Recipe
from graphtext.model.recipe.spec import Spec
from graphtext.model.recipe.variants import FULL

__all__ = [
    "FULL",
    "Architecture",
    "BranchPlan",
    "Cookbook",
    "Recipe",
    "RecipeError",
    "Spec",
    "architecture_in",
    "bundled_recipes",
    "dataset_named",
]
