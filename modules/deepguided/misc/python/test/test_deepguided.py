"""The Python bindings, which exist only where the module is built inside OpenCV."""

import unittest

import cv2
import numpy as np


class DeepGuidedBindings(unittest.TestCase):
    def setUp(self):
        self.picture = np.full((48, 64, 3), (40, 90, 160), np.uint8)
        self.picture[10:37, 19:45] = (200, 180, 60)
        self.inside = self.picture[..., 0] == 200

    def small(self, plane):
        return cv2.resize(plane, (16, 12), interpolation=cv2.INTER_AREA)

    def test_guided_filters_keep_a_step(self):
        module = cv2.deepguided
        for result in (
            module.guidedFilter(self.picture, self.picture, 3, 1),
            module.createGuidedFilter(self.picture, 3, 1).filter(self.picture),
            module.fastGuidedFilter(self.picture, self.picture, 8, 1, 2),
            module.guidedUpsample(self.picture, self.small(self.picture), 1, 1),
            module.guidedLayer(self.picture, self.picture, 3, 1),
        ):
            self.assertLessEqual(cv2.norm(result, self.picture, cv2.NORM_INF), 160 / 20)  # the step is 160

    def test_operator_and_its_stream(self):
        style = cv2.DeepGuidedFilter.create("style")
        result = style.apply(self.picture)
        self.assertTrue(np.array_equal(result[..., 0], result[..., 2]))
        self.assertTrue(np.array_equal(style.createStream().apply(self.picture), result))
        style.setStrength(0)
        self.assertTrue(np.array_equal(style.apply(self.picture), self.picture))

    def test_refining_takes_pictures_and_blobs(self):
        refiner, mask = cv2.DeepGuidedFilter.create("refine_segmentation"), self.small(self.inside.astype(np.float32))
        self.assertLess(np.mean((refiner.refine(self.picture, mask) > 0.5) != self.inside), 0.02)
        labels = refiner.refineLabels(self.picture, np.stack([1 - mask, mask])[None])
        self.assertLess(np.mean(labels != self.inside), 0.02)

    def test_svlrm_gives_its_maps(self):
        model, depth = cv2.SVLRM.create("depth_upsample"), self.small(np.where(self.inside, 1, 3).astype(np.float32))
        alpha, beta, luma = model.coefficients(self.picture, depth)
        np.testing.assert_allclose(alpha * luma + beta, model.filter(self.picture, depth), atol=1e-4)

    def test_models_and_errors(self):
        self.assertIn("denoise", cv2.deepguided.builtInModels())
        self.assertEqual(cv2.deepguided.describeModel("denoise").kind, "svlrm")
        with self.assertRaisesRegex(cv2.error, "0 to 1"):
            cv2.SVLRM.create("denoise", cv2.deepguided.DEVICE_CPU).filter(None, self.picture.astype(np.float32))


if __name__ == "__main__":
    unittest.main()
